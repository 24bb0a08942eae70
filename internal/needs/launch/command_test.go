package launch_test

import (
	"testing"

	"leastwise/internal/needs/launch"
)

const variables = `env: [{name: A, value: a}, {name: TWO, value: "x --tenant=y"}, {name: S, valueFrom: {secretKeyRef: {name: s, key: k}}}], `

func TestCommandLines(t *testing.T) {
	for _, c := range []struct{ fields, arguments, tenant, a string }{
		{``, "", "", "=a"},
		{`args: [--tenant=$(A), $$(A)]`, "--tenant=a|$(A)", "a", "=a"},
		{`command: [/manager, --tenant=x], args: [--tenant, $(S)]`, "--tenant=x|--tenant|?", "x|?", "=a"},
		{`command: [manager], args: [--other=$(TWO), ""]`, "--other=x --tenant=y|", "", "=a"},
		{`command: [/manager, /etc/config.yaml, --socket, /run/s]`, "/etc/config.yaml|--socket|/run/s", "", "=a"},
		{`args: [start, --tenant=x]`, "start|--tenant=x", "x", "=a"},
		{`args: [/usr/local/bin/argocd-server, --tenant=x]`, "--tenant=x", "x", "=a"},
		{`args: [/controller, --tenant=x]`, "...", "x", "=a"},
		{`args: [operator, --tenant=x]`, "...", "x", "=a"},

		{`command: [/sbin/tini, -g, --, /manager], args: [--tenant=x]`, "--tenant=x", "x", "=a"},
		{`command: [dumb-init, env, A=$(A)b, manager, --tenant=x]`, "--tenant=x", "x", "=ab"},
		{`command: [/bin/sh, -c], args: ["exec /manager --tenant=$(A)", --tenant=ignored]`, "--tenant=a", "a", "=a"},
		{`args: [bash, -e, -c, "A='b c' /manager \\\n  --tenant=\"x\" $(TWO)\n"]`, "--tenant=x|x|--tenant=y", "x|y", "=b c"},
	} {
		l := first(install(t, deployment(variables+c.fields)))
		got := [3]string{list(l.Arguments()), list(l.Flag(launch.Flag{Name: "tenant", Syntax: launch.Posix})), variable(l, "A")}
		if want := [3]string{c.arguments, c.tenant, c.a}; got != want {
			t.Errorf("%s: got %q, want %q", c.fields, got, want)
		}
	}
}

func TestAWrapperThatIsNotUnderstoodLeavesNothingCertain(t *testing.T) {
	for fields, tenant := range map[string]string{
		`command: [sh, -c, "export A=b; exec /manager --tenant=x"]`: "x|...",
		`command: [sh, -c, "cd /\n/manager --tenant 'x'"]`:          "x|...",
		`command: [sh, -c, "/manager --tenant=$A"]`:                 "?|...",
		`command: [sh, -c, "/manager --other=$(S)"]`:                "...",
		`command: [sh, -c, "/manager $$(cat /flags)"]`:              "...",
		`command: [sh, -c, '/manager "$@"', sh, --tenant=x]`:        "x|...",
		`command: [sh, -c, "/manager *"]`:                           "...",
		`command: [sh, -c, "/manager # --other"]`:                   "...",
		`command: [sh, -c, "eval manager"]`:                         "...",
		`command: [sh, -c, "BASH_ENV=/e bash -c manager"]`:          "...",
		`command: [sh, -c, /entrypoint.sh]`:                         "...",
		`command: [bash, -lc, /manager]`:                            "...",
		`command: [sh, /manager]`:                                   "...",
		`command: [env, -u, A, /manager]`:                           "...",
		`command: [env, $(S), /manager]`:                            "...",
		`command: [tini, -p, SIGTERM, --, /manager]`:                "...",
		`command: [/scripts/go.sh, --tenant=x]`:                     "x|...",
		`command: [/run]`:                                           "...",
		`command: [$(S)]`:                                           "...",
		`command: [/inject, /manager]`:                              "...",
		`command: [inject, exec, --, manager]`:                      "...",
		`command: ["/manager --tenant=x"]`:                          "x|...",
		`args: [/docker-entrypoint, --tenant=x]`:                    "x|...",
		`args: [-c, "A=b manager"]`:                                 "...",
		`args: "${ARGUMENTS}"`:                                      "...",
		`args: [{--tenant: x}]`:                                     "...",
	} {
		l := first(install(t, deployment(variables+fields)))
		got := [4]string{list(l.Arguments()), list(l.Flag(launch.Flag{Name: "tenant"})), variable(l, "A"), variable(l, "Z")}
		if want := [4]string{"...", tenant, "unknown", "unknown"}; got != want {
			t.Errorf("%s: got %q, want %q", fields, got, want)
		}
	}
}
