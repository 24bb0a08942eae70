package main

import "lab/probe"

type options struct{ Namespace, other string }

func (o *options) complete() { o.Namespace = "completed" }

type namer interface{ name() string }

type (
	first  struct{}
	second struct{}
	never  struct{}
)

func (first) name() string  { return "first" }
func (second) name() string { return "second" }
func (never) name() string  { return "never" }

func same[T any](value T) T { return value }

func order() {
	o := &options{Namespace: "default"}
	o.complete()
	probe.See(o.Namespace) // sees "completed"
	if probe.Yes() {
		o.other = "perhaps"
	}
	probe.See(o.other) // sees "" "perhaps"
}

func aliases() {
	a, b := &options{Namespace: "a"}, &options{Namespace: "b"}
	either := a
	if probe.Yes() {
		either = b
	}
	either.Namespace = "new"
	probe.See(a.Namespace) // sees "a" "new"
	copied := *b
	copied.Namespace = "copy"
	probe.See(b.Namespace) // sees "b" "new"
}

func calls() {
	probe.See(same("one")) // sees "one"
	probe.See(same("two")) // sees "two"
	for _, n := range []namer{first{}, second{}} {
		probe.See(n.name()) // sees "first" "second"
	}
	if same(false) {
		probe.See("dead") // sees nothing
	}
}

func libraries() {
	text := "mine"
	probe.Overwrite(&text)
	probe.See(text) // sees "mine" *
	later := "early"
	probe.Call(func() { later = "late" })
	probe.See(later) // sees "early" "late"
}

func containers() {
	byKey := map[string]string{"a": "x", "b": "y"}
	probe.See(byKey["a"]) // sees "x"
	probe.See(byKey["c"]) // sees ""
	texts := make(chan string, 1)
	texts <- "sent"
	probe.See(<-texts) // sees "" "sent"
	close(texts)
}

func withNamespace(namespace string) func(*options) {
	return func(o *options) { o.Namespace = namespace }
}

func configure(changes ...func(*options)) *options {
	o := &options{Namespace: "default", other: "untouched"}
	for _, change := range changes {
		change(o)
	}
	return o
}

func optionLoops() {
	o := configure(func(*options) {}, withNamespace("chosen"))
	probe.See(o.Namespace) // sees "chosen"
	probe.See(o.other)     // sees "untouched"
	var perhaps []func(*options)
	if probe.Yes() {
		perhaps = append(perhaps, withNamespace("appended"))
	}
	probe.See(configure(perhaps...).Namespace) // sees "appended" "default"
}

func comparisons() {
	for _, name := range []string{"a", "b", "c"} {
		if name == "a" || name == "b" && probe.Yes() {
			probe.See(name) // sees "a" "b"
			continue
		}
		probe.See(name) // sees "b" "c"
	}
}

func recovered() (text string) {
	defer func() { _ = recover() }()
	text = "before"
	if probe.Yes() {
		panic("stop")
	}
	return "after"
}

func main() {
	order()
	aliases()
	calls()
	libraries()
	containers()
	optionLoops()
	comparisons()
	probe.See(recovered()) // sees "after" "before"
}
