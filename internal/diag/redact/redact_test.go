package redact_test

import (
	"strings"
	"testing"

	"leastwise/internal/diag/redact"
)

func TestAMessageKeepsItsCauseAndLosesItsValues(t *testing.T) {
	for message, want := range map[string]string{
		"yaml: line 1234: did not find expected ',' or ']'":             "yaml: line 1234: did not find expected ',' or ']'",
		"unknown anchor 'hunter2' referenced":                           "unknown anchor *** referenced",
		"range can't iterate over default value":                        "range can't iterate over ***",
		`parsing "invalid value": invalid syntax`:                       "parsing ***: invalid syntax",
		`json: unknown field "replicas"`:                                `json: unknown field "replicas"`,
		"invalid value 493817, expected 2":                              "invalid value ***, expected 2",
		"invalid value !$%&/()=":                                        "invalid value ***",
		"invalid {key [75 112 9] true}: expected `a: default` or [map]": "invalid ***: expected *** or [map]",
		"invalid value пароль":                                          "invalid value ***",
		"sources [user=Zm9v\n  pw:YmFy 0xc000123456]: invalid type":     "sources ***: invalid type",
		"base/app.yaml:1200:17: nil pointer":                            "base/app.yaml:1200:17: nil pointer",
	} {
		if got := redact.Text(message, "replicas", "base/app.yaml"); got != want {
			t.Errorf("%q\ngot  %s\nwant %s", message, got, want)
		}
	}
}

func TestAnAddressLosesItsCredentials(t *testing.T) {
	for address, want := range map[string]string{
		"https://me:sword@fish@host/a":       "https://host/a",
		"https://me:sword/fish@host/a":       "https://host/a",
		"https://me:1sword?fish@host/a":      "https://host/a",
		"https://swordfish@host:8443/a":      "https://host:8443/a",
		"git::https://host/a?token=fish&b=c": "git::https://host/a",
		"https://me:swordfish":               "https://me",
		"me:swordfish@host:6443":             "host:6443",
		"https://host:8443/a@sha256:00":      "https://host:8443/a@sha256:00",
		"https://[::1]:8443/a@b":             "https://[::1]:8443/a@b",
		"git@host:team/a.git":                "git@host:team/a.git",
		"my folder/a":                        "my folder/a",
	} {
		if got := redact.Address(address); got != want {
			t.Errorf("%s is shown as %s", address, got)
		}
		if got := redact.URLs("from " + address + ", which"); strings.Contains(address, "://") && got != "from "+want+", which" {
			t.Errorf("%s is shown in %q", address, got)
		}
	}
	if got := redact.About("https://me:sword/fish@host", `invalid port ":sword" after host`); got != `invalid port ":***" after host` {
		t.Errorf("got %s", got)
	}
}
