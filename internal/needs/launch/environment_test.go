package launch_test

import (
	"strings"
	"testing"
)

func TestVariables(t *testing.T) {
	const (
		secret   = `{name: S, valueFrom: {secretKeyRef: {name: login, key: A}}}`
		settings = `{configMapRef: {name: settings}}`
	)
	long := strings.Repeat("x", 1025)
	others := []string{
		configMap("name: settings", `A: first, B: "$(A)", EMPTY: "", 1ST: x, LONG: `+long),
		configMap("name: later, namespace: shop", "A: second"),
		configMap("name: elsewhere, namespace: other", "A: far"),
		configMap("name: templated", `"${KEY}": x`),
		configMap("name: twice", "A: same"), configMap("name: twice, namespace: shop", "A: same"),
		configMap("name: disputed", "A: staging"), configMap("name: disputed", "A: production"),
		`{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {A: password}}`,
	}
	from := func(source string) string { return `env: [{name: A, valueFrom: {` + source + `}}]` }
	for fields, want := range map[string]map[string]string{
		`env: [{name: A, value: one}, {name: B}, {name: A, value: two}]`: {"A": "=two", "B": "=", "C": "absent"},
		`env: [{name: HOME, value: /home}]`: {
			"HOME": "=/home", "PATH": "unknown", "HOSTNAME": "unknown", "KUBERNETES_SERVICE_HOST": "unknown", "DB_SERVICE_HOST": "unknown",
			"DB_PORT": "unknown", "DB_PORT_80_TCP_ADDR": "unknown", "DB_SERVICE_PORT_HTTP": "unknown", "SUPPORTED": "absent",
		},

		`env: [{name: A, value: a}, {name: B, value: "$(A)-$(A)"}, {name: A, value: "$(A)$(B)"}]`: {"A": "=aa-a", "B": "=a-a"},
		`env: [{name: A, value: a}, {name: B, value: "$$(A) $$$(A) 5$ $"}]`:                       {"B": "=$(A) $a 5$ $"},
		`env: [{name: A, value: "$$(B)"}, {name: B, value: b}, {name: C, value: "$(A)"}]`:         {"C": "=$(B)"},
		`env: [{name: A, value: "$(B)"}, {name: B, value: b}, {name: C, value: "$(DB_PORT)"}]`:    {"A": "set", "C": "set"},
		`env: [` + secret + `, {name: A, value: "x$(S)"}]`:                                        {"S": "set", "A": "set"},
		`env: [{name: A, value: "${X}"}, {name: B, value: "a-{{ x }}"}, {name: C, value: $X}]`:    {"A": "set", "B": "set", "C": "set"},
		`env: [{name: A, value: <namespace>}, {name: B, value: __NAME__}, {name: C, value: [x]}]`: {"A": "set", "B": "set", "C": "set"},
		`env: [{name: AB, value: a}, {name: B, value: b}, {name: "A${X}", value: x}]`:             {"AB": "set", "AC": "unknown", "B": "=b"},
		`env: [{name: A, value: ` + long + `}]`:                                                   {"A": "set"},
		`env: [{name: A, value: x}` + strings.Repeat(`, {name: A, value: "$(A)$(A)"}`, 64) + `]`:  {"A": "set"},
		`env: "${VARIABLES}"`: {"A": "unknown"},

		from(`fieldRef: {fieldPath: metadata.namespace}`):              {"A": "=shop"},
		from(`fieldRef: {fieldPath: spec.serviceAccountName}`):         {"A": "=runner"},
		from(`fieldRef: {fieldPath: metadata.name}`):                   {"A": "set"},
		from(`resourceFieldRef: {resource: limits.cpu}`):               {"A": "set"},
		from(`secretKeyRef: {name: login, key: A, optional: true}`):    {"A": "unknown"},
		from(`fileKeyRef: {volumeName: v, key: A, optional: true}`):    {"A": "unknown"},
		from(`configMapKeyRef: {name: settings, key: A}`):              {"A": "=first"},
		from(`configMapKeyRef: {name: settings, key: LONG}`):           {"A": "set"},
		from(`configMapKeyRef: {name: settings, key: Z}`):              {"A": "set"},
		from(`configMapKeyRef: {name: later, key: Z, optional: true}`): {"A": "absent"},
		from(`configMapKeyRef: {name: none, key: A, optional: true}`):  {"A": "unknown"},
		from(`configMapKeyRef: {name: elsewhere, key: A}`):             {"A": "set"},
		from(`configMapKeyRef: {name: twice, key: A}`):                 {"A": "=same"},
		from(`configMapKeyRef: {name: disputed, key: A}`):              {"A": "set"},

		from(`configMapKeyRef: {name: templated, key: A, optional: true}`):                               {"A": "unknown"},
		`envFrom: [` + settings + `], ` + from(`configMapKeyRef: {name: later, key: Z, optional: true}`): {"A": "=first"},
		`envFrom: [` + settings + `], ` + from(`configMapKeyRef: {name: none, key: Z, optional: true}`):  {"A": "set"},

		`envFrom: [` + settings + `]`:                                               {"A": "=first", "B": "set", "EMPTY": "=", "LONG": "set", "1ST": "unknown", "Z": "absent"},
		`envFrom: [` + settings + `, {configMapRef: {name: later}}]`:                {"A": "=second"},
		`envFrom: [` + settings + `], env: [{name: A, value: "$(A)!"}]`:             {"A": "=first!"},
		`envFrom: [{prefix: P_, configMapRef: {name: later}}]`:                      {"P_A": "=second", "A": "absent"},
		`envFrom: [` + settings + `, {prefix: E, configMapRef: {name: none}}]`:      {"A": "=first", "EMPTY": "set", "EX": "unknown", "Z": "absent"},
		`envFrom: [{configMapRef: {name: none, optional: true}}, ` + settings + `]`: {"A": "=first", "Z": "unknown"},
		`envFrom: [` + settings + `, {secretRef: {name: later}}], env: [{name: C}]`: {"A": "set", "C": "=", "Z": "unknown"},
	} {
		l := first(install(t, append([]string{deployment(fields)}, others...)...))
		for name, want := range want {
			if got := variable(l, name); got != want {
				t.Errorf("%.200s: %s is %s, want %s", fields, name, got, want)
			}
		}
	}
}
