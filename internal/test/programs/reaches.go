package programs

import (
	"fmt"
	"strings"
)

// reach is a way to get to the call. Its code makes $CALL once, waits, and returns its error.
// A struct with $FIELDS, filled with $VALUES, makes the same call as $FIELDCALL from a receiver r.
type reach struct {
	row
	declare, code string
	// when supplies $WHEN, a condition that is true in the pod.
	when func(*task) string
}

func (reach) table() string { return "reach" }

const (
	worker     = "type worker# struct {\n$FIELDS\nerr error\n}\n\n"
	workerSync = worker + "func (r *worker#) Sync() error { return $FIELDCALL }\n\n"
	newWorker  = "w := &worker#{$VALUES}\n"
	done       = "done := make(chan error, 1)\n"
	guarded    = "if $WHEN {\nreturn $CALL\n}\nreturn nil"
)

var reaches = []reach{
	{row: row{"direct", 60}, code: "return $CALL"},
	{row: row{"method", 20}, declare: workerSync, code: newWorker + "return w.Sync()"},
	{row: row{"goroutine", 10}, code: done + "go func() { done <- $CALL }()\nreturn <-done"},
	{row: row{"WaitGroup.Go", 3}, code: "var failure error\nvar group sync.WaitGroup\ngroup.Go(func() { failure = $CALL })\ngroup.Wait()\nreturn failure"},
	{row: row{"errgroup", 3}, code: "var group errgroup.Group\ngroup.Go(func() error { return $CALL })\nreturn group.Wait()"},
	{row: row{"defer", 3}, code: "return func() (failure error) {\ndefer func() { failure = $CALL }()\nreturn nil\n}()"},
	{row: row{"recover", 1}, code: `return func() (failure error) {
			defer func() {
				if recover() != nil {
					failure = $CALL
				}
			}()
			panic("start over")
		}()`},
	{row: row{"method value", 4}, declare: workerSync, code: newWorker + "step := w.Sync\nreturn step()"},
	{row: row{"method expression", 1}, declare: workerSync, code: newWorker + "step := (*worker#).Sync\nreturn step(w)"},
	{row: row{"interface", 8}, declare: workerSync + "type syncer# interface{ Sync() error }", code: "var s syncer# = &worker#{$VALUES}\nreturn s.Sync()"},
	{row: row{"optional interface", 2}, declare: workerSync, code: `var plugin any = &worker#{$VALUES}
		if s, ok := plugin.(interface{ Sync() error }); ok {
			return s.Sync()
		}
		return nil`},
	{row: row{"promoted method", 2}, declare: workerSync + "type service# struct{ *worker# }",
		code: newWorker + "var s interface{ Sync() error } = service#{w}\nreturn s.Sync()"},
	{row: row{"generic function", 3}, declare: workerSync + "func drive#[S interface{ Sync() error }](s S) error { return s.Sync() }", code: newWorker + "return drive#(w)"},
	{row: row{"function in a field", 3}, declare: "type hooks struct{ onStart func() error }",
		code: "h := &hooks{}\nh.onStart = func() error { return $CALL }\nreturn h.onStart()"},
	{row: row{"table of functions", 3}, code: `for _, step := range []func() error{func() error { return nil }, func() error { return $CALL }} {
			if err := step(); err != nil {
				return err
			}
		}
		return nil`},
	{row: row{"registry filled in init", 2}, declare: "var registry# map[string]func($PARAMS) error", code: "return registry#[$WHEN]($ARGS)",
		when: func(t *task) string {
			t.initialise(`registry# = map[string]func($PARAMS) error{"sync": work#}`)
			return t.givenFlag("action#", "none", "sync")
		}},
	{row: row{"channel of functions", 1}, code: done + "jobs := make(chan func() error)\ngo func() { done <- (<-jobs)() }()\njobs <- func() error { return $CALL }\nreturn <-done"},
	{row: row{"recursion", 1}, code: `var attempt func(int) error
		attempt = func(depth int) error {
			if depth < 5 {
				return attempt(depth + 1)
			}
			return $CALL
		}
		return attempt(0)`},
	{row: row{"second turn of a loop", 1}, code: "for ready := false; ; ready = true {\nif ready {\nreturn $CALL\n}\n}"},
	{row: row{"sync.Once", 2}, code: "var failure error\nvar once sync.Once\nonce.Do(func() { failure = $CALL })\nreturn failure"},
	{row: row{"timer", 2}, code: done + "time.AfterFunc(time.Millisecond, func() { done <- $CALL })\nreturn <-done"},
	{row: row{"context.AfterFunc", 1}, code: done + "phase, end := context.WithCancel(ctx)\ncontext.AfterFunc(phase, func() { done <- $CALL })\nend()\nreturn <-done"},
	{row: row{"wait.Poll", 4}, code: "return wait.PollUntilContextCancel(ctx, time.Second, true, func(ctx context.Context) (bool, error) { return true, $CALL })"},
	{row: row{"retry.RetryOnConflict", 4}, code: "return retry.RetryOnConflict(retry.DefaultRetry, func() error { return $CALL })"},
	{row: row{"HTTP handler", 2}, declare: worker + "func (r *worker#) ServeHTTP(http.ResponseWriter, *http.Request) { r.err = $FIELDCALL }",
		code: newWorker + `mux := http.NewServeMux()
		mux.Handle("/sync", w)
		server := httptest.NewServer(mux)
		_, sendErr := http.Get(server.URL + "/sync")
		server.Close()
		return errors.Join(sendErr, w.err)`},
	{row: row{"sort callback", 1}, code: "var failure error\nsort.Slice([]int{2, 1}, func(int, int) bool {\nfailure = $CALL\nreturn false\n})\nreturn failure"},
	{row: row{"String method", 1}, declare: worker + "func (r *worker#) String() string {\nr.err = $FIELDCALL\nreturn \"synced\"\n}",
		code: newWorker + "log.Printf(\"state: %v\", w)\nreturn w.err"},
	{row: row{"MarshalJSON method", 1}, declare: worker + "func (r *worker#) MarshalJSON() ([]byte, error) { return []byte(\"{}\"), $FIELDCALL }",
		code: newWorker + "_, failure := json.Marshal(map[string]any{\"state\": w})\nreturn failure"},
	{row: row{"io.Writer", 1}, declare: worker + "func (r *worker#) Write(data []byte) (int, error) { return len(data), $FIELDCALL }",
		code: newWorker + "_, failure := fmt.Fprintln(w, \"state\")\nreturn failure"},
	{row: row{"error carrying a closure", 1}, declare: "type retryable struct{ again func() error }\n\nfunc (*retryable) Error() string { return \"try again\" }",
		code: `failure := fmt.Errorf("first attempt: %w", &retryable{again: func() error { return $CALL }})
		var later *retryable
		if errors.As(failure, &later) {
			return later.again()
		}
		return failure`},
	{row: row{"reflection by name", 1}, declare: workerSync,
		code: newWorker + "failure, _ := reflect.ValueOf(w).MethodByName(\"Sync\").Call(nil)[0].Interface().(error)\nreturn failure"},
	{row: row{"template", 1}, declare: worker + "func (r *worker#) Status() (string, error) { return \"synced\", $FIELDCALL }",
		code: newWorker + `return template.Must(template.New("page").Parse("{{.Status}}")).Execute(io.Discard, w)`},
	{row: row{"range over a function", 2}, declare: "func attempts(yield func(int) bool) {\nfor i := 0; yield(i); i++ {\n}\n}",
		code: "for range attempts {\nreturn $CALL\n}\nreturn nil"},

	{row: row{"flag that is on by default", 3}, code: guarded, when: func(t *task) string { return t.boolFlag("enable#", true) }},
	{row: row{"flag that the Deployment turns on", 4}, code: guarded, when: func(t *task) string {
		t.argument("--enable#")
		return t.boolFlag("enable#", false)
	}},
	{row: row{"flag that the Deployment turns off", 2}, code: "if $WHEN {\nreturn nil\n}\nreturn $CALL", when: func(t *task) string {
		t.argument("--dry-run#=false")
		return t.boolFlag("dry-run#", true)
	}},
	{row: row{"one of seven flags", 1}, code: guarded, when: func(t *task) string { return strings.Join(t.sevenFlags(), " || ") }},
	{row: row{"not all of seven flags", 1}, code: guarded, when: func(t *task) string { return "!(" + strings.Join(t.sevenFlags(), " && ") + ")" }},
	{row: row{"not a flag and a file", 1}, code: guarded, when: func(t *task) string {
		t.declare("func exists(path string) bool {\n_, err := os.Stat(path)\nreturn err == nil\n}")
		return "!(" + t.boolFlag("pausable#", true) + ` && exists("` + configDir + `/paused"))`
	}},
	{row: row{"switch on a variable", 2}, code: "switch $WHEN {\ncase \"off\", \"\":\nreturn nil\ndefault:\nreturn $CALL\n}",
		when: func(t *task) string { return t.env("MODE#", "full") }},
	{row: row{"switch set by another function", 1}, code: "enable#()\n" + guarded, when: fixed("enabled#"),
		declare: "var enabled# bool\n\nfunc enable#() { enabled# = len(os.Args) > 0 }"},
}

// sevenFlags declares seven flags, of which the Deployment turns on the last.
func (t *task) sevenFlags() []string {
	var flags []string
	for _, letter := range "abcdefg" {
		flags = append(flags, t.boolFlag(fmt.Sprintf("feature#%c", letter), false))
	}
	t.argument("--feature#g")
	return flags
}
