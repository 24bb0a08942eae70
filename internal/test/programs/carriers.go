package programs

import "strings"

// carrier is a way to move ns and name to the function that uses them. Pack defines the
// parameters, and unpack defines ns and name again.
type carrier struct {
	row
	parameters            []string
	declare, pack, unpack string
	// early moves the code that finds the values to package initialisation, and returns what
	// takes its place.
	early func(t *task, nsCode, nameCode string) string
}

func (carrier) table() string { return "carrier" }

const (
	targetType = "type target struct{ Namespace, Name string }"
	fromTarget = "ns, name := in.Namespace, in.Name"
)

func in(goType string) []string { return []string{"in " + goType} }

var carriers = []carrier{
	{row: row{"parameters", 60}, parameters: []string{"ns string", "name string"}},
	{row: row{"struct literal", 20}, parameters: in("target"), declare: targetType, pack: "in := target{Namespace: ns, Name: name}", unpack: fromTarget},
	{row: row{"NamespacedName", 10}, parameters: in("types.NamespacedName"), pack: "in := types.NamespacedName{Namespace: ns, Name: name}", unpack: fromTarget},
	{row: row{"fields set later", 10}, parameters: in("*target"), declare: targetType, pack: "in := &target{}\nin.Namespace = ns\nin.Name = name", unpack: fromTarget},
	{row: row{"default overwritten through an alias", 2}, parameters: in("*target"), declare: targetType, unpack: fromTarget,
		pack: "in := &target{Namespace: \"" + decoy + "\", Name: name}\nalias := in\nalias.Namespace = ns"},
	{row: row{"constructor and getters", 8}, parameters: in("*settings"), pack: "in := newSettings(ns, name)", unpack: "ns, name := in.Namespace(), in.Name()",
		declare: `type settings struct{ namespace, name string }

		func newSettings(namespace, name string) *settings { return &settings{namespace: namespace, name: name} }

		func (s *settings) Namespace() string { return s.namespace }

		func (s *settings) Name() string { return s.name }`},
	{row: row{"embedded struct, copied", 4}, parameters: in("outer"), unpack: fromTarget,
		declare: "type inner struct{ Namespace, Name string }\n\ntype outer struct {\ninner\nretries int\n}",
		pack:    "original := outer{inner: inner{ns, name}}\nin := original\nin.retries = 3"},
	{row: row{"object's metadata", 4}, parameters: in("metav1.Object"), pack: "in := &metav1.ObjectMeta{}\nin.SetNamespace(ns)\nin.SetName(name)",
		unpack: "ns, name := in.GetNamespace(), in.GetName()"},
	{row: row{"DeepCopy", 1}, parameters: in("*metav1.ObjectMeta"), pack: "in := (&metav1.ObjectMeta{Namespace: ns, Name: name}).DeepCopy()", unpack: fromTarget},
	{row: row{"package variables set in main", 6}, declare: "var namespace#, name# string", pack: "namespace#, name# = ns, name", unpack: "ns, name := namespace#, name#"},
	{row: row{"package variables set in init", 6}, declare: "var namespace#, name# string", unpack: "ns, name := namespace#, name#",
		early: func(t *task, nsCode, nameCode string) string {
			t.initialise(lines(nsCode, nameCode, "namespace#, name# = ns, name"))
			return readBack
		}},
	{row: row{"package initialisers", 6}, unpack: "ns, name := namespace#, name#",
		early: func(t *task, nsCode, nameCode string) string {
			t.global("namespace#", "string", asExpression(nsCode, "ns"))
			t.global("name#", "string", asExpression(nameCode, "name"))
			return readBack
		}},
	{row: row{"closure", 4}, parameters: in("func() (string, string)"), pack: "in := func() (string, string) { return ns, name }", unpack: "ns, name := in()"},
	{row: row{"captured variable set later", 1}, parameters: in("func() (string, string)"), unpack: "ns, name := in()",
		pack: "captured := \"" + decoy + "\"\nin := func() (string, string) { return captured, name }\ncaptured = ns"},
	{row: row{"map", 2}, parameters: in("map[string]string"), pack: `in := map[string]string{"namespace": ns}` + "\n" + `in["name"] = name`,
		unpack: `ns, name := in["namespace"], in["name"]`},
	{row: row{"map's keys", 1}, parameters: in("map[string]string"), pack: "in := map[string]string{ns: name}",
		unpack: "var ns, name string\nfor ns, name = range in {\nbreak\n}"},
	{row: row{"slice of structs", 3}, parameters: in("[]target"), declare: targetType, pack: "var in []target\nin = append(in, target{ns, name})",
		unpack: "ns, name := in[0].Namespace, in[0].Name"},
	{row: row{"slice filled by copy", 1}, parameters: in("[]string"), unpack: "ns, name := in[0], in[1]",
		pack: "in := []string{\"" + decoy + "\", \"unnamed\"}\ncopy(in, []string{ns, name})"},
	{row: row{"channel", 2}, parameters: in("<-chan target"), declare: targetType, pack: "in := make(chan target, 1)\nin <- target{ns, name}",
		unpack: "next := <-in\nns, name := next.Namespace, next.Name"},
	{row: row{"context", 2}, declare: "type contextKey int\n\nconst (\nnamespaceKey contextKey = iota\nnameKey\n)",
		pack:   "ctx = context.WithValue(context.WithValue(ctx, namespaceKey, ns), nameKey, name)",
		unpack: "ns, name := ctx.Value(namespaceKey).(string), ctx.Value(nameKey).(string)"},
	{row: row{"pointer parameter", 3}, parameters: in("target"), declare: targetType, unpack: fromTarget,
		pack: "var in target\nassign := func(to *string, value string) { *to = value }\nassign(&in.Namespace, ns)\nassign(&in.Name, name)"},
	{row: row{"ptr.To", 2}, parameters: []string{"nsPointer *string", "name string"}, pack: "nsPointer := ptr.To(ns)", unpack: `ns := ptr.Deref(nsPointer, "default")`},
	{row: row{"functional options", 4}, parameters: in("[]option"), pack: "in := []option{withNamespace(ns), withName(name)}",
		unpack: "chosen := choices{namespace: \"default\"}\nfor _, apply := range in {\napply(&chosen)\n}\nns, name := chosen.namespace, chosen.name",
		declare: `type choices struct{ namespace, name string }

		type option func(*choices)

		func withNamespace(ns string) option { return func(c *choices) { c.namespace = ns } }

		func withName(name string) option { return func(c *choices) { c.name = name } }`},
	{row: row{"interface", 4}, parameters: in("locator"), pack: "in := location{ns, name}", unpack: "ns, name := in.Locate()",
		declare: `type locator interface{ Locate() (string, string) }

		type location struct{ namespace, name string }

		func (l location) Locate() (string, string) { return l.namespace, l.name }`},
	{row: row{"any and a type assertion", 2}, parameters: in("any"), declare: targetType, pack: "var in any = target{ns, name}",
		unpack: "asserted, _ := in.(target)\nns, name := asserted.Namespace, asserted.Name"},
	{row: row{"named string type", 2}, parameters: []string{"tenant tenantID", "name string"}, declare: "type tenantID string", pack: "tenant := tenantID(ns)", unpack: "ns := string(tenant)"},
	{row: row{"generic box", 2}, parameters: []string{"in *box[string]", "name string"}, pack: "in := &box[string]{}\nin.put(ns)", unpack: "ns := in.get()",
		declare: "type box[T any] struct{ value T }\n\nfunc (b *box[T]) put(value T) { b.value = value }\n\nfunc (b *box[T]) get() T { return b.value }"},
	{row: row{"sync.Map", 1}, parameters: []string{"in *sync.Map", "name string"}, pack: "in := &sync.Map{}\nin.Store(name, ns)",
		unpack: "stored, _ := in.Load(name)\nns := stored.(string)"},
	{row: row{"atomic.Value", 1}, parameters: []string{"in *atomic.Value", "name string"}, unpack: "ns := in.Load().(string)",
		pack: "in := &atomic.Value{}\nin.Store(\"" + decoy + "\")\nin.Store(ns)"},
	{row: row{"atomic.Pointer", 1}, parameters: in("*atomic.Pointer[target]"), declare: targetType, pack: "in := &atomic.Pointer[target]{}\nin.Store(&target{ns, name})",
		unpack: "ns, name := in.Load().Namespace, in.Load().Name"},
	{row: row{"JSON round trip", 1}, parameters: in("[]byte"), declare: targetType, pack: "in, _ := json.Marshal(target{ns, name})",
		unpack: "decoded := target{Namespace: \"" + decoy + "\"}\n_ = json.Unmarshal(in, &decoded)\nns, name := decoded.Namespace, decoded.Name"},
	{row: row{"field set by reflection", 1}, parameters: in("*target"), declare: targetType, unpack: fromTarget,
		pack: "in := &target{\"" + decoy + "\", name}\nreflect.ValueOf(in).Elem().FieldByName(\"Namespace\").SetString(ns)"},
	{row: row{"work queue key", 2}, parameters: in("workqueue.TypedInterface[string]"), pack: "in := workqueue.NewTyped[string]()\nin.Add(ns + \"/\" + name)",
		unpack: "key, _ := in.Get()\nns, name, _ := strings.Cut(key, \"/\")"},
}

// readBack gives the client's code the namespace that was found early.
const readBack = "ns := namespace#\nlog.Println(\"starting in\", ns)"

// asExpression turns statements that define a variable into an expression for its value.
func asExpression(code, variable string) string {
	if value, ok := strings.CutPrefix(code, variable+" := "); ok && !strings.Contains(code, "\n") {
		return value
	}
	return "func() string {\n" + code + "\nreturn " + variable + "\n}()"
}
