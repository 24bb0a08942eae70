package programs

import (
	"fmt"
	"strconv"
	"strings"
)

// namespace is a way to get a namespace. Its code defines ns as want, or for a list defines
// namespaces. Code that uses ctx, cfg or opts, or returns an error, must set the task's late.
type namespace struct {
	row
	origin Origin
	yields func(*task) []string
	code   func(t *task, want string) string
}

func (namespace) table() string { return "namespace" }

// decoy is a namespace that a program mentions but does not end up using.
const decoy = "staging"

func other(t *task) []string     { return []string{t.oneOf(otherNamespaces...)} }
func own(t *task) []string       { return []string{t.Namespace} }
func everywhere(*task) []string  { return []string{""} }
func inDefault(*task) []string   { return []string{"default"} }
func teams(*task) []string       { return []string{"team-a", "team-b"} }
func ownSuffix(t *task) []string { return []string{t.Namespace + "-jobs"} }

// unstated is for a namespace that the kind or the operation decides.
func unstated(origin Origin, yields func(*task) []string) namespace {
	return namespace{origin: origin, yields: yields, code: func(*task, string) string { return `ns := ""` }}
}

var quote = strconv.Quote

var namespaces = []namespace{
	{row{"literal", 14}, Constant, other, func(_ *task, want string) string { return "ns := " + quote(want) }},
	{row{"named constant", 10}, Constant, other, func(t *task, want string) string {
		t.declare("const targetNamespace# = " + quote(want))
		return "ns := targetNamespace#"
	}},
	{row{"metav1.NamespaceDefault", 3}, Constant, inDefault, func(*task, string) string { return "ns := metav1.NamespaceDefault" }},
	{row{"package variable", 3}, Constant, other, func(t *task, want string) string {
		t.global("defaultNamespace#", "string", quote(want))
		return "ns := defaultNamespace#"
	}},
	{row{"flag's default", 6}, Constant, other, func(t *task, want string) string { return "ns := " + t.flag("namespace#", want) }},
	{row{"unset variable's fallback", 3}, Constant, other, func(t *task, want string) string { return "ns := " + t.envOr("TARGET#", want) }},
	{row{"one of two constants", 2}, Constant, other, func(t *task, want string) string {
		t.argument("--production#")
		return fmt.Sprintf("ns := %q\nif %s {\nns = %q\n}", decoy, t.boolFlag("production#", false), want)
	}},
	{row{"list of constants", 2}, Constant, teams, func(*task, string) string { return `namespaces := []string{"team-a", "team-b"}` }},

	{row{"flag", 12}, ByDeployment, other, func(t *task, want string) string { return "ns := " + t.givenFlag("namespace#", "", want) }},
	{row{"flag over its default", 6}, ByDeployment, other, func(t *task, want string) string { return "ns := " + t.givenFlag("tenant#", decoy, want) }},
	{row{"flag given twice", 1}, ByDeployment, other, func(t *task, want string) string {
		t.argument("--tenant#=" + decoy)
		return "ns := " + t.givenFlag("tenant#", "", want)
	}},
	{row{"flag with a second name", 1}, ByDeployment, other, func(t *task, want string) string {
		t.argument("--tenant#=" + want)
		bind := `$FLAGS.StringVar(&tenant#, %q, "` + decoy + `", "")` + "\n"
		return "ns := " + t.flagVariable("tenant#", fmt.Sprintf(bind+bind, "tenant#", "team#"))
	}},
	{row{"flag over an earlier assignment", 1}, ByDeployment, other, func(t *task, want string) string {
		t.argument("--tenant#=" + want)
		return "ns := " + t.flagVariable("tenant#", `$FLAGS.StringVar(&tenant#, "tenant#", "", "")`+"\ntenant# = "+t.env("TARGET#", decoy))
	}},
	{row{"flag whose default is a variable", 2}, ByDeployment, other, func(t *task, want string) string {
		return "ns := " + t.typedFlag("string", "namespace#", t.env("TARGET#", want))
	}},
	{row{"flag from $(VAR)", 2}, ByDeployment, other, func(t *task, want string) string {
		t.env("TARGET#", want)
		return "ns := " + t.givenFlag("namespace#", decoy, "$(TARGET#)")
	}},
	{row{"variable", 8}, ByDeployment, other, func(t *task, want string) string { return "ns := " + t.env("WATCH_NAMESPACE#", want) }},
	{row{"variable over its fallback", 4}, ByDeployment, other, func(t *task, want string) string {
		t.env("TARGET#", want)
		return "ns := " + t.envOr("TARGET#", decoy)
	}},
	{row{"variable over a flag", 2}, ByDeployment, other, func(t *task, want string) string {
		return fmt.Sprintf("ns := %s\nif value := %s; value != \"\" {\nns = value\n}", t.givenFlag("namespace#", "", decoy), t.env("TARGET#", want))
	}},
	{row{"variable from a ConfigMap key", 3}, ByDeployment, other, func(t *task, want string) string { return "ns := " + t.envFromKey("TARGET#", want) }},
	{row{"envFrom", 2}, ByDeployment, other, func(t *task, want string) string {
		t.envFrom("", "TARGET#", want)
		return "ns := " + t.envOr("TARGET#", decoy)
	}},
	{row{"envFrom with a prefix", 1}, ByDeployment, other, func(t *task, want string) string { return "ns := " + t.envFrom("APP_", "TARGET#", want) }},
	{row{"variable over envFrom", 1}, ByDeployment, other, func(t *task, want string) string {
		t.envFrom("", "TARGET#", decoy)
		return "ns := " + t.env("TARGET#", want)
	}},
	{row{"variable from $(VAR)", 1}, ByDeployment, ownSuffix, func(t *task, _ string) string {
		t.downward("BASE#", "metadata.namespace")
		return "ns := " + t.env("TARGET#", "$(BASE#)-jobs")
	}},

	{row{"downward API", 12}, Own, own, func(t *task, _ string) string { return "ns := " + t.downward("POD_NAMESPACE#", "metadata.namespace") }},
	{row{"downward API through a flag", 4}, Own, own, func(t *task, _ string) string {
		t.downward("POD_NAMESPACE#", "metadata.namespace")
		return "ns := " + t.givenFlag("namespace#", "", "$(POD_NAMESPACE#)")
	}},
	{row{"namespace file", 8}, Own, own, func(t *task, _ string) string { return "ns := " + t.ownNamespace() }},
	{row{"empty flag, else the file", 3}, Own, own, func(t *task, _ string) string {
		return fmt.Sprintf("ns := %s\nif ns == \"\" {\nns = %s\n}", t.flag("namespace#", ""), t.ownNamespace())
	}},
	{row{"file, else default", 2}, Own, own, func(*task, string) string {
		return `ns := "default"
			if data, err := os.ReadFile("` + accountDir + `/namespace"); err == nil {
				ns = string(data)
			}`
	}},
	{row{"clientcmd's namespace", 1}, Own, own, func(t *task, _ string) string {
		t.late = true
		return "ns, _, nsErr := " + deferredLoader + ".Namespace()\nif nsErr != nil {\nreturn nsErr\n}"
	}},

	{row{"lower case", 1}, Computed, other, func(t *task, want string) string {
		return "ns := strings.ToLower(" + t.env("TENANT#", strings.ToUpper(want)) + ")"
	}},
	{row{"own plus a suffix", 2}, Computed, ownSuffix, func(t *task, _ string) string { return "ns := " + t.ownNamespace() + ` + "-jobs"` }},
	{row{"Sprintf", 1}, Computed, func(*task) []string { return []string{"team-b"} }, func(t *task, _ string) string {
		return `ns := fmt.Sprintf("team-%s", ` + t.givenFlag("team#", "a", "b") + ")"
	}},
	{row{"prefix trimmed", 1}, Computed, other, func(t *task, want string) string {
		return "ns := strings.TrimPrefix(" + t.givenFlag("scope#", "", "namespace/"+want) + `, "namespace/")`
	}},
	{row{"namespace/name key", 2}, Computed, other, func(t *task, want string) string {
		return "ns, _, _ := toolscache.SplitMetaNamespaceKey(" + t.givenFlag("target#", "", want+"/thing") + ")"
	}},
	{row{"bytes rewritten", 1}, Computed, func(*task) []string { return []string{"team-b"} }, func(*task, string) string {
		return "letters := []byte(\"team-a\")\nletters[len(letters)-1]++\nns := string(letters)"
	}},
	{row{"variable set by the program", 1}, Computed, other, func(t *task, want string) string {
		return fmt.Sprintf("_ = os.Setenv(\"TARGET#\", %q)\nns := %s", want, t.env("TARGET#", decoy))
	}},
	{row{"split on commas", 3}, Computed, teams, func(t *task, _ string) string {
		return "namespaces := strings.Split(" + t.givenFlag("namespaces#", "", "team-a,team-b") + `, ",")`
	}},
	{row{"first after sorting", 1}, Computed, func(*task) []string { return []string{"team-a"} }, func(t *task, _ string) string {
		return "sorted := strings.Split(" + t.env("TEAMS#", "team-b,team-a") + ", \",\")\nslices.Sort(sorted)\nns := sorted[0]"
	}},
	{row{"default and own", 1}, Computed, func(t *task) []string { return []string{"default", t.Namespace} }, func(t *task, _ string) string {
		return "namespaces := []string{\"default\"}\nnamespaces = append(namespaces, " + t.ownNamespace() + ")"
	}},

	{row{"config file", 3}, RunTime, other, func(t *task, want string) string {
		return t.configFile("namespace: "+want, "") + "ns := conf#.Namespace"
	}},
	{row{"config file over a default", 2}, RunTime, other, func(t *task, want string) string {
		return t.configFile("namespace: "+want, "Namespace: "+quote(decoy)) + "ns := conf#.Namespace"
	}},
	{row{"config file over a flag", 1}, RunTime, other, func(t *task, want string) string {
		return t.configFile("namespace: "+want, "Namespace: "+t.givenFlag("namespace#", "", decoy)) + "ns := conf#.Namespace"
	}},
	{row{"list in a config file", 1}, RunTime, teams, func(t *task, _ string) string {
		return t.configFile("namespaces: [team-a, team-b]", "") + "namespaces := conf#.Namespaces"
	}},
	{row{"mounted file named namespace", 1}, RunTime, other, func(t *task, want string) string {
		return "content, _ := os.ReadFile(" + t.file("namespace#", want) + ")\nns := string(content)"
	}},
	{row{"object's field", 3}, RunTime, other, func(t *task, want string) string {
		name := t.object + "-pointer"
		t.late, t.resources = true, append(t.resources, "configmaps")
		t.present = append(t.present, object{kindNamed("ConfigMap").collection(t.Namespace), name,
			kindNamed("ConfigMap").json(fmt.Sprintf(`"name":%q,"annotations":{"target":%q}`, name, want))})
		return fmt.Sprintf(`pointer, getErr := kubernetes.NewForConfigOrDie(cfg).CoreV1().ConfigMaps(%s).Get(ctx, %q, metav1.GetOptions{})
			if getErr != nil {
				return getErr
			}
			ns := pointer.Annotations["target"]`, t.ownNamespace(), name)
	}},
	{row{"item listed everywhere", 1}, RunTime, other, func(t *task, want string) string {
		name := t.object + "-marker"
		t.late, t.resources = true, append(t.resources, "configmaps")
		t.present = append(t.present, object{kindNamed("ConfigMap").collection(want), name, kindNamed("ConfigMap").json(fmt.Sprintf(`"name":%q`, name))})
		return fmt.Sprintf(`markers, listErr := kubernetes.NewForConfigOrDie(cfg).CoreV1().ConfigMaps(os.Getenv("MARKED#")).
				List(ctx, metav1.ListOptions{FieldSelector: "metadata.name=%s"})
			if listErr != nil {
				return listErr
			}
			ns := markers.Items[0].Namespace
			if ns == "" {
				ns = "default"
			}`, name)
	}},

	{row{"metav1.NamespaceAll", 10}, Unscoped, everywhere, func(*task, string) string { return "ns := metav1.NamespaceAll" }},
	{row{"flag left empty", 8}, Unscoped, everywhere, func(t *task, _ string) string { return "ns := " + t.flag("namespace#", "") }},
	{row{"flag emptied by the Deployment", 3}, Unscoped, everywhere, func(t *task, _ string) string { return "ns := " + t.givenFlag("namespace#", decoy, "") }},
	{row{"unset variable", 5}, Unscoped, everywhere, func(*task, string) string { return `ns := os.Getenv("WATCH_NAMESPACE#")` }},
	{row{"set on a branch not taken", 4}, Unscoped, everywhere, func(t *task, _ string) string {
		t.declare("var watched# string")
		return fmt.Sprintf("if %s {\nwatched# = %s\n}\nns := watched#", t.boolFlag("namespaced#", false), t.ownNamespace())
	}},
	{row{"cleared on a branch", 3}, Unscoped, everywhere, func(t *task, _ string) string {
		t.argument("--all-namespaces#=true")
		return fmt.Sprintf("ns := %s\nif %s {\nns = \"\"\n}", t.ownNamespace(), t.boolFlag("all-namespaces#", false))
	}},
	{row{"error only logged", 3}, Unscoped, everywhere, func(t *task, _ string) string {
		t.declare(`func watchNamespace#() (string, error) {
			if _, err := os.Stat("` + configDir + `/confined"); err != nil {
				return "", err
			}
			return "` + decoy + `", nil
		}`)
		return "ns, nsErr := watchNamespace#()\nif nsErr != nil {\nlog.Println(nsErr)\n}"
	}},
	{row{"missing map key", 2}, Unscoped, everywhere, func(t *task, _ string) string {
		return `ns := map[string]string{"test": "` + decoy + `"}[` + t.env("PROFILE#", "production") + "]"
	}},
}

// name is a way to get an object's name. Its code defines name as the task's object, which it may change.
type name struct {
	row
	code func(*task) string
}

func (name) table() string { return "name" }

var names = []name{
	{row{"literal", 10}, func(t *task) string { return "name := " + quote(t.object) }},
	{row{"named constant", 6}, func(t *task) string {
		t.declare("const objectName# = " + quote(t.object))
		return "name := objectName#"
	}},
	{row{"flag's default", 3}, func(t *task) string { return "name := " + t.flag("name#", t.object) }},
	{row{"flag over its default", 4}, func(t *task) string { return "name := " + t.givenFlag("name#", "unnamed", t.object) }},
	{row{"variable over its fallback", 3}, func(t *task) string {
		t.env("NAME#", t.object)
		return "name := " + t.envOr("NAME#", "unnamed")
	}},
	{row{"pod's name plus a suffix", 2}, func(t *task) string {
		t.object = t.podName() + t.expand("-item#")
		return "name := " + t.downward("POD_NAME#", "metadata.name") + ` + "-item#"`
	}},
	{row{"Sprintf", 2}, func(t *task) string { return `name := fmt.Sprintf("%s-item%d", ` + quote(t.Name) + ", #)" }},
	{row{"appended to", 1}, func(t *task) string { return "name := " + quote(t.Name) + "\nname += \"-item#\"" }},
	{row{"file over a default", 1}, func(t *task) string {
		return "name := \"unnamed\"\nif data, err := os.ReadFile(" + t.file("name#", t.object) + "); err == nil {\nname = string(data)\n}"
	}},
}
