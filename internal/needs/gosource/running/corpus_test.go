package running

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
	"leastwise/internal/test/corpus"
	"leastwise/internal/test/testenv"
)

func readCorpus(t *testing.T) ([]corpus.Install, []corpus.Mend) {
	t.Helper()
	installs, err := corpus.Installs(testenv.Root(t))
	if err != nil {
		t.Fatal(err)
	}
	mends, err := corpus.Mends(testenv.Root(t))
	if err != nil {
		t.Fatal(err)
	}
	return installs, mends
}

func checkIn(t *testing.T, checkout corpus.Checkout) report.Check {
	t.Helper()
	t.Chdir(testenv.Source(t, checkout.Folder))
	if strings.Contains(checkout.Arguments, "$LEASTWISE_CORPUS") {
		testenv.Corpus(t)
	}
	out, _ := leastwise(t, "", checkout.Command()...)
	return decode[report.Check](t, out)
}

// oneByOne turns "get,list pods" into "get pods" and "list pods".
func oneByOne(lines ...string) []string {
	var all []string
	for _, line := range lines {
		verbs, rest, _ := strings.Cut(line, " ")
		for verb := range strings.SplitSeq(verbs, ",") {
			all = append(all, verb+" "+rest)
		}
	}
	slices.Sort(all)
	return all
}

func spell(p rbac.Permission) string { return strings.TrimSuffix(p.String(), " cluster-wide") }

func TestPublicOperators(t *testing.T) {
	installs, _ := readCorpus(t)
	for _, install := range installs {
		t.Run(install.Folder, func(t *testing.T) {
			checked := checkIn(t, install.Checkout)
			accounts := lists.Map(checked.Subjects, func(s report.CheckedSubject) string { return s.Subject.String() })
			if want := slices.Sorted(maps.Keys(install.Accounts)); !slices.Equal(slices.Sorted(slices.Values(accounts)), want) {
				t.Fatalf("checked %v, want %v", accounts, want)
			}
			for _, subject := range checked.Subjects {
				compareWithLabels(t, checked, subject, install.Accounts[subject.Subject.String()])
			}
		})
	}
}

func compareWithLabels(t *testing.T, checked report.Check, subject report.CheckedSubject, want corpus.Account) {
	t.Helper()
	own := func(all []report.CheckedPermission) []report.CheckedPermission {
		return lists.Filter(all, func(p report.CheckedPermission) bool { return p.Subject == subject.Subject })
	}
	if subject.Applier != want.Applier || len(subject.Programs) != len(want.Programs) {
		t.Errorf("%s runs %d programs, and applier is %t", subject.Subject, len(subject.Programs), subject.Applier)
	}
	definite := subject.Needed + len(own(checked.Unused.All()))
	if percent := 100 * definite / max(1, definite+len(own(checked.Unknown.All()))); percent < want.Definite {
		t.Errorf("%s has a definite answer for %d%%, want %d%%", subject.Subject, percent, want.Definite)
	}
	certain := lists.Filter(checked.Missing, func(m report.Missing) bool { return m.Subject == subject.Subject && m.When == "" })
	denied := oneByOne(lists.Map(certain, func(m report.Missing) string { return spell(m.Permission()) })...)
	if !slices.Equal(denied, oneByOne(slices.Concat(want.Denied, want.FalseAlarms)...)) {
		t.Errorf("%s is certainly denied %q", subject.Subject, denied)
	}
	removable := oneByOne(want.Removable...)
	for _, p := range slices.Concat(own(checked.Unused.All()), own(checked.TooWide.All())) {
		text := spell(p.Permission())
		if len(p.Keep) > 0 {
			text += ", but for " + strings.Join(lists.Map(p.Keep, func(kept rbac.Permission) string {
				return strings.TrimPrefix(spell(kept), p.Verb+" "+p.Permission().Target()+" ")
			}), "; ")
		}
		if !slices.Contains(removable, text) {
			t.Errorf("%s loses %q: read the code, and then add it to the labels", subject.Subject, text)
		}
	}
}

func TestPermissionsThatMaintainersAdded(t *testing.T) {
	_, mends := readCorpus(t)
	for _, mend := range mends {
		t.Run(mend.Folder, func(t *testing.T) {
			missing, found := checkIn(t, mend.Checkout).Missing, "certain"
			for _, added := range oneByOne(mend.Added...) {
				named := lists.Filter(missing, func(m report.Missing) bool { return m.Verb+" "+m.Permission().Target() == added })
				if len(named) == 0 {
					found = "no"
				} else if found != "no" && !slices.ContainsFunc(named, func(m report.Missing) bool { return m.When == "" }) {
					found = "conditional"
				}
			}
			if found != mend.Found {
				t.Errorf("found is %s, want %s", found, mend.Found)
			}
		})
	}
}

// The other two tests need checkouts. This one keeps their labels within the goals.
func TestTheLabelsMeetTheGoals(t *testing.T) {
	t.Parallel()
	installs, mends := readCorpus(t)
	var definite, alarming int
	for _, install := range installs {
		for _, account := range install.Accounts {
			if account.Definite >= 80 {
				definite++
			}
			if len(account.FalseAlarms) > 0 {
				alarming++
			}
		}
	}
	named := lists.Filter(mends, func(mend corpus.Mend) bool { return mend.Found != "no" })
	if len(installs) < 40 || definite < 30 || alarming > 2 || len(mends) != 15 || len(named) < 13 {
		t.Errorf("of %d installs, %d accounts are 80%% definite and %d have false alarms; %d of %d mends are named",
			len(installs), definite, alarming, len(named), len(mends))
	}
}
