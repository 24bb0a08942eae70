package programs

import (
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"leastwise/internal/test/testpod"
)

// These methods connect a task's code to its Deployment. Most return a Go expression.

const (
	accountDir = testpod.AccountDir
	configDir  = "/etc/operator"
)

// flag declares a string flag.
func (t *task) flag(name, fallback string) string {
	return t.typedFlag("string", name, strconv.Quote(fallback))
}

func (t *task) boolFlag(name string, fallback bool) string {
	return t.typedFlag("bool", name, strconv.FormatBool(fallback))
}

// typedFlag declares a flag in the manner of the program's command line. Its default is Go code.
func (t *task) typedFlag(goType, name, fallback string) string {
	t.late = true
	variable := strings.ReplaceAll(name, "-", "") + "Flag"
	method := "$FLAGS." + strings.ToUpper(goType[:1]) + goType[1:]
	arguments := strconv.Quote(name) + ", " + fallback + `, "")`
	switch t.command.binding {
	case toPointer:
		t.global(variable, "*"+goType, method+"("+arguments)
		return "*" + variable
	case toGlobal:
		t.declare("var " + variable + " " + goType)
		t.initialise(method + "Var(&" + variable + ", " + arguments)
		return variable
	default:
		t.options = append(t.options, t.expand(variable+" "+goType))
		t.registrations = append(t.registrations, t.expand(method+"Var(&opts."+variable+", "+arguments))
		return "opts." + variable
	}
}

// flagVariable declares a string variable, and binds it with statements that run before the flags are parsed.
func (t *task) flagVariable(variable, statements string) string {
	t.late = true
	t.declare("var " + variable + " string")
	if t.command.binding == toPointer || t.command.binding == toGlobal {
		t.initialise(statements)
	} else {
		t.registrations = append(t.registrations, t.expand(statements))
	}
	return variable
}

// givenFlag declares a string flag and has the Deployment set it, in one of the two spellings.
func (t *task) givenFlag(name, fallback, value string) string {
	if t.random.IntN(4) == 0 {
		t.argument("--" + name)
		t.argument(value)
	} else {
		t.argument("--" + name + "=" + value)
	}
	return t.flag(name, fallback)
}

func (t *task) argument(text string) { t.container.Args = append(t.container.Args, t.expand(text)) }

func (t *task) variable(name, value string, from *corev1.EnvVarSource) string {
	name = t.expand(name)
	t.container.Env = append(t.container.Env, corev1.EnvVar{Name: name, Value: t.expand(value), ValueFrom: from})
	return "os.Getenv(" + strconv.Quote(name) + ")"
}

func (t *task) env(name, value string) string { return t.variable(name, value, nil) }

func (t *task) downward(name, field string) string {
	return t.variable(name, "", &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: field}})
}

func (t *task) settingsReference() corev1.LocalObjectReference {
	return corev1.LocalObjectReference{Name: t.Name + "-settings"}
}

func (t *task) envFromKey(name, value string) string {
	key := strings.ToLower(t.expand(name))
	t.settings[key] = value
	return t.variable(name, "", &corev1.EnvVarSource{
		ConfigMapKeyRef: &corev1.ConfigMapKeySelector{LocalObjectReference: t.settingsReference(), Key: key},
	})
}

func (t *task) envFrom(prefix, name, value string) string {
	t.settings[t.expand(name)] = value
	t.container.EnvFrom = append(t.container.EnvFrom, corev1.EnvFromSource{
		Prefix: prefix, ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: t.settingsReference()},
	})
	return `os.Getenv("` + prefix + name + `")`
}

// file mounts a file in the pod.
func (t *task) file(name, content string) string {
	t.files[t.expand(name)] = content
	return strconv.Quote(configDir + "/" + name)
}

// envOr reads a variable through a helper that all tasks share.
func (t *task) envOr(name, fallback string) string {
	t.declare(`func envOr(key, fallback string) string {
		if value, ok := os.LookupEnv(key); ok && value != "" {
			return value
		}
		return fallback
	}`)
	return "envOr(" + strconv.Quote(name) + ", " + strconv.Quote(fallback) + ")"
}

func (t *task) ownNamespace() string {
	t.declare(`func ownNamespace() string {
		data, err := os.ReadFile("` + accountDir + `/namespace")
		if err != nil {
			log.Fatal(err)
		}
		return strings.TrimSpace(string(data))
	}`)
	return "ownNamespace()"
}

// configFile returns statements that decode a file into conf#, whose fields start as in defaults.
func (t *task) configFile(content, defaults string) string {
	t.declare(`type fileConfig struct {
		Namespace  string
		Namespaces []string
	}`)
	t.declare(`func readConfig(path string, into *fileConfig) {
		data, err := os.ReadFile(path)
		if err == nil {
			err = yaml.Unmarshal(data, into)
		}
		if err != nil {
			log.Fatal(err)
		}
	}`)
	return "conf# := fileConfig{" + defaults + "}\nreadConfig(" + t.file("config#.yaml", content) + ", &conf#)\n"
}
