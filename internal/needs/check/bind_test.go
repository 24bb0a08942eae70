package check_test

import (
	"errors"
	"path"
	"strings"
	"testing"

	"leastwise/internal/diag"
	"leastwise/internal/needs"
	"leastwise/internal/needs/check"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

func TestProgramsFindTheirAccounts(t *testing.T) {
	other := workload("other", "example.com/unrelated:v1", "/manager")
	for name, test := range map[string]struct {
		mains     []string
		workloads []*snapshot.Workload
		chosen    []rbac.Subject
		want      string
	}{
		"the module's image":   {list(""), list(workload("a", "registry.example:5000/org/widgets:v1@sha256:00"), other), nil, "widgets=a"},
		"a stock main package": {list("/cmd/manager", "/cmd/widgetctl"), list(workload("a", "org/widgets-operator:v1", "/manager"), other), nil, "manager=a"},
		"an image for each":    {list("/controller", "/speaker"), list(workload("a", "widgets/controller"), workload("b", "org/widgets-speaker")), nil, "controller=a speaker=b"},
		"one image for both": {list("/cmd/agent", "/cmd/widgets"), list(workload("a", "org/widgets", "/bin/agent"), workload("b", "org/widgets", "/bin/widgets")),
			nil, "agent=a widgets=b"},
		"ko": {list("/cmd/controller"), list(workload("a", "ko://example.com/widgets/cmd/controller"), workload("b", "ko://example.com/gadgets/cmd/controller")),
			nil, "controller=a"},
		"built by ko":                  {list("/cmd/webhook"), list(workload("a", "r.example/example.com/widgets/cmd/webhook@sha256:00"), other), nil, "webhook=a"},
		"the only workload":            {list("/cmd", "/hack/docgen"), list(workload("a", "controller:latest")), nil, "cmd=a"},
		"the subject chosen":           {list("/cmd"), list(workload("a", "controller:latest"), other), list(rbac.ServiceAccount("shop", "a")), "cmd=a"},
		"one of two, chosen":           {list(""), list(workload("a", "widgets"), workload("b", "widgets")), list(rbac.ServiceAccount("shop", "b")), "widgets=b"},
		"one image, two accounts":      {list(""), list(workload("a", "widgets"), workload("b", "widgets"), other), nil, "widgets=a widgets=b"},
		"a word of the image":          {list("/cmd/operator", "/cmd/hooks"), list(workload("a", "widgets"), workload("b", "widgets-admission-hooks")), nil, "hooks=b operator=a"},
		"a word beside a stock name":   {list("/cmd/manager", "/cmd/backup"), list(workload("a", "widgets-backup-operator"), other), nil, "backup=a manager=a"},
		"the project and a stock name": {list("/cmd/widgets-controller", "/cmd/kubectl-widgets"), list(workload("a", "org/widgets"), other), nil, "widgets-controller=a"},
		"two images":                   {list(""), list(workload("a", "widgets"), workload("b", "fork/widgets"), other), nil, "error: SUBJECT=DIR; the candidates are: sa:shop/a sa:shop/b"},
		"no likeness":                  {list("/cmd"), list(workload("a", "controller:latest"), other), nil, "error: SUBJECT=DIR; the candidates are: sa:shop/a sa:shop/other"},
		"another's program":            {list(""), list(workload("a", "widgets"), other), list(rbac.ServiceAccount("shop", "other")), "error: sa:shop/a"},
		"a tool of the module":         {list("/cmd/widgetctl"), list(workload("a", "widgets"), other), nil, "error: SUBJECT=DIR"},
	} {
		t.Run(name, func(t *testing.T) {
			var evidence needs.Profile
			for _, main := range test.mains {
				evidence.Programs = append(evidence.Programs, needs.Program{Path: manager.Module + main, Module: manager.Module, Dir: "."})
			}
			result, err := check.Run(install(nil, test.workloads...), evidence, check.Options{Subjects: test.chosen})
			if words, wantsError := strings.CutPrefix(test.want, "error: "); wantsError {
				located, _ := errors.AsType[*diag.Error](err)
				for word := range strings.FieldsSeq(words) {
					if located == nil || !strings.Contains(located.Remedy, word) {
						t.Fatalf("got %#v, want a remedy with %q", located, word)
					}
				}
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, program := range result.Profile.Programs {
				got = append(got, path.Base(program.Path)+"="+program.Subject.Name)
			}
			expect(t, got, strings.Fields(test.want)...)
		})
	}
}

func TestOnlyTheInputsSubjectsAreTakenFromALog(t *testing.T) {
	evidence := logged(needs.LogAPIServer, "list pods")
	scheduler := rbac.FromUsername("system:kube-scheduler")
	evidence.Logs[0].Subjects = append(evidence.Logs[0].Subjects, needs.LoggedSubject{Subject: scheduler})
	result, err := check.Run(install(nil), evidence, check.Options{})
	if err != nil || len(result.Usages) != 1 || result.For(scheduler) != nil || len(result.Warnings) != 1 {
		t.Errorf("got %+v, %v", result, err)
	}
	if _, err := check.Run(install(nil), evidence, check.Options{Subjects: list(rbac.ServiceAccount("shop", "silent"))}); err == nil {
		t.Error("a subject without events was taken to need nothing")
	}
	if _, err := check.Run(install(nil, workload("other", "x")), evidence, check.Options{}); err == nil {
		t.Error("a log of others was taken as evidence")
	}
}
