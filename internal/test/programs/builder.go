package programs

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The namespaces that programs run in, and those that they work in. Objects have the program's
// name in theirs, so programs can share a namespace.
var (
	homeNamespaces  = []string{"ops", "platform"}
	otherNamespaces = []string{"billing", "shop", "team-a", "team-b", "kube-system"}
)

// row starts each entry of a table. Ordinary idioms have the larger weights.
type row struct {
	name   string
	weight int
}

func (r row) entry() row { return r }

type part interface {
	entry() row
	table() string
}

func label(p part) string { return p.table() + ": " + p.entry().name }

func labels[P part](table []P) []string {
	var all []string
	for _, p := range table {
		all = append(all, label(p))
	}
	return all
}

// pick draws one of the rows that fit, by weight, and adds its label to chosen.
func pick[P part](random *rand.Rand, chosen *[]string, table []P, fits func(P) bool) P {
	var best P
	total := 0
	for _, p := range table {
		if fits != nil && !fits(p) {
			continue
		}
		total += p.entry().weight
		if random.IntN(total) < p.entry().weight {
			best = p
		}
	}
	if total == 0 {
		panic(fmt.Sprintf("no %s fits %q", best.table(), *chosen))
	}
	*chosen = append(*chosen, label(best))
	return best
}

// builder makes one program.
type builder struct {
	*Program
	random  *rand.Rand
	command command
	// options are the fields of the options struct, and registrations bind them to flags.
	options, registrations []string
}

func (b *builder) oneOf(choices ...string) string { return choices[b.random.IntN(len(choices))] }

func (b *builder) build() {
	b.Namespace = b.oneOf(homeNamespaces...)
	b.mayEscalate = b.random.IntN(2) == 0
	b.command = pick(b.random, &b.Parts, commands, nil)
	if b.command.subcommand != "" {
		b.container.Args = []string{b.command.subcommand}
	}
	shared := b.newTask(0)
	config := pick(b.random, &b.Parts, configs, nil).code(shared)
	var calls strings.Builder
	for number := range 1 + b.random.IntN(3) {
		t := b.newTask(number + 1)
		t.build()
		b.Tasks = append(b.Tasks, t.Task)
		calls.WriteString(t.expand("if err := task#(ctx, cfg, opts); err != nil {\nreturn err\n}\n"))
	}
	shared.pieces["REGISTER"] = strings.Join(b.registrations, "\n")
	shared.declare("type options struct {\n" + strings.Join(b.options, "\n") + "\n}")
	shared.declare("func loadConfig(opts *options) (*rest.Config, error) {\n" + config + "\n}")
	shared.declare(`func run(ctx context.Context, opts *options) error {
		cfg, err := loadConfig(opts)
		$CHECK
		` + calls.String() + `fmt.Println("` + startedLine + `")
		<-ctx.Done()
		return nil
	}`)
	shared.declare(`func main() {
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
		defer stop()
		opts := &options{}
		` + b.command.code + "\n}")
	if b.random.IntN(5) == 0 {
		b.container.Command, b.container.Args = append([]string{"/ko-app/" + b.Name}, b.container.Args...), nil
	}
}

// task makes one task of a program.
type task struct {
	*builder
	Task
	number int
	pieces map[string]string

	operation operation
	client    client
	kind      kind
	// namespaces and object are the values that ns and name have when the program runs.
	namespaces []string
	object     string
	// late is set once the code uses something that package initialisation does not have.
	late bool
}

func (b *builder) newTask(number int) *task {
	return &task{builder: b, number: number, object: fmt.Sprintf("%s-item%d", b.Name, number), pieces: map[string]string{
		"CHECK": "if err != nil {\nreturn err\n}",
		"FLAGS": b.command.flags,
	}}
}

var placeholder = regexp.MustCompile(`\$[A-Z]+`)

func (t *task) expand(code string) string {
	code = placeholder.ReplaceAllStringFunc(code, func(word string) string {
		piece, ok := t.pieces[word[1:]]
		if !ok {
			panic(fmt.Sprintf("nothing supplies %s in %q", word, t.Task.Parts))
		}
		return t.expand(piece)
	})
	return strings.ReplaceAll(code, "#", strconv.Itoa(t.number))
}

func (t *task) declare(code string) {
	if code = t.expand(code); code != "" && !slices.Contains(t.source.declarations, code) {
		t.source.declarations = append(t.source.declarations, code)
	}
}

// global declares a package variable with an initialiser.
func (t *task) global(name, goType, value string) {
	t.source.globals = append(t.source.globals, global{t.expand(name), goType, t.expand(value)})
}

// initialise adds an init function.
func (t *task) initialise(code string) { t.source.inits = append(t.source.inits, t.expand(code)) }

func (t *task) build() {
	chosen := &t.Task.Parts
	t.operation = pick(t.random, chosen, operations, nil)
	t.client = pick(t.random, chosen, clients, func(c client) bool { return t.operation.codeFor(c) != "" })
	t.kind = pick(t.random, chosen, kinds, t.fitsKind)
	t.describeKind()

	namespace := t.pickNamespace()
	t.namespaces, t.Origin = namespace.yields(t), namespace.origin
	nsCode := namespace.code(t, t.namespaces[0])
	nameCode := pick(t.random, chosen, names, nil).code(t)
	isList := len(t.namespaces) > 1
	carrier := pick(t.random, chosen, carriers, func(c carrier) bool { return c.early == nil || !t.late && !isList })
	if carrier.early != nil {
		nsCode, nameCode = carrier.early(t, nsCode, nameCode), ""
	}
	reach := pick(t.random, chosen, reaches, nil)
	t.describeCall(carrier)
	if reach.when != nil {
		t.pieces["WHEN"] = reach.when(t)
	}
	t.recordTruth()

	for _, declaration := range []string{t.client.declare, t.operation.declare, carrier.declare, reach.declare} {
		t.declare(declaration)
	}
	t.declare("func work#($PARAMS) error {\n" + lines(carrier.unpack,
		`log.Println("syncing", ns, name)`, t.operation.codeFor(t.client)) + "\n}")
	rest := lines(nameCode, t.client.code, carrier.pack, reach.code)
	if isList {
		t.declare("func start#(ctx context.Context, cfg *rest.Config, opts *options, ns string) error {\n" + rest + "\n}")
		rest = "for _, ns := range namespaces {\nif err := start#(ctx, cfg, opts, ns); err != nil {\nreturn err\n}\n}\nreturn nil"
	}
	t.declare("func task#(ctx context.Context, cfg *rest.Config, opts *options) error {\n" + lines(nsCode, rest) + "\n}")
}

func lines(pieces ...string) string {
	return strings.Join(slices.DeleteFunc(pieces, func(piece string) bool { return piece == "" }), "\n")
}

func (t *task) fitsKind(k kind) bool {
	switch {
	case k.custom && t.client.family&(typed|clientset|handBuilt) != 0, k.clusterScoped && t.client.scoped:
		return false
	case t.operation.kinds != nil:
		return slices.Contains(t.operation.kinds, k.name)
	}
	return !k.special
}

func (t *task) pickNamespace() namespace {
	switch {
	case t.operation.implied != nil:
		return *t.operation.implied
	case t.kind.clusterScoped:
		return unstated(Unscoped, everywhere)
	}
	mayBeEmpty := t.operation.collection && !t.client.scoped
	return pick(t.random, &t.Task.Parts, namespaces, func(n namespace) bool { return mayBeEmpty || n.origin != Unscoped })
}

// describeCall supplies the pieces with which a reach calls the task's work function.
func (t *task) describeCall(c carrier) {
	parameters := append([]string{"ctx context.Context", "c " + t.client.goType}, c.parameters...)
	var arguments, values, fields []string
	for _, parameter := range parameters {
		name, _, _ := strings.Cut(parameter, " ")
		arguments, values, fields = append(arguments, name), append(values, name+": "+name), append(fields, "r."+name)
	}
	t.pieces["PARAMS"] = strings.Join(parameters, ", ")
	t.pieces["ARGS"] = strings.Join(arguments, ", ")
	t.pieces["CALL"] = "work#($ARGS)"
	t.pieces["FIELDS"] = strings.Join(parameters, "\n")
	t.pieces["VALUES"] = strings.Join(values, ", ")
	t.pieces["FIELDCALL"] = "work#(" + strings.Join(fields, ", ") + ")"
}

// recordTruth notes what the task will send, and what it needs to find on the server.
func (t *task) recordTruth() {
	t.resources = append(append(t.resources, t.kind.resource), t.operation.names...)
	for _, ns := range t.namespaces {
		for _, verb := range t.operation.sends {
			t.Requests = append(t.Requests, t.requests(verb, ns)...)
		}
		for _, verb := range t.operation.later {
			t.later = append(t.later, t.requests(verb, ns)...)
		}
		ns = cmp.Or(ns, otherNamespaces[0])
		switch target := t.kind.object(ns, t.object); {
		case t.kind.unstored:
		case t.operation.creates:
			t.created = append(t.created, target)
		default:
			t.present = append(t.present, target)
		}
		if t.operation.prepare != nil {
			t.operation.prepare(t, ns)
		}
	}
	if t.client.impersonates {
		t.resources = append(t.resources, "serviceaccounts")
	}
	if t.client.impersonates || slices.ContainsFunc(t.Requests, func(r Request) bool { return r.Namespace == "" }) {
		t.Origin = Unscoped
	}
}

// requests reads "verb", "verb /subresource" or "verb resource". A cache turns a read into two.
func (t *task) requests(text, ns string) []Request {
	verb, resource, _ := strings.Cut(text, " ")
	if resource == "" || resource[0] == '/' {
		resource = t.kind.resource + resource
	}
	if t.client.cache == uncached || t.operation.live || verb != "get" && verb != "list" || strings.Contains(resource, "/") {
		return []Request{{verb, resource, ns}}
	}
	if t.client.cache == cachesAll {
		ns = ""
	}
	return []Request{{"list", resource, ns}, {"watch", resource, ns}}
}
