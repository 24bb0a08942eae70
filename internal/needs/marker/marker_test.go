package marker

import (
	"fmt"
	"strings"
	"testing"

	"leastwise/internal/rbac"
)

const source = `// +kubebuilder:rbac:groups=core,resources=pods,verbs=get
package main

//+kubebuilder:rbac:groups="";apps,namespace=system,resources={a,b},resourceNames="x:y";z,verbs=get;list

// +kubebuilder:rbac:urls=/metrics,verbs=get
type T struct {
	// +kubebuilder:rbac:groups=,resources=c,verbs=get
	F int
}

// F does it.
// +kubebuilder:rbac:groups=g,resources=d,verbs=get
func F() {
	// +kubebuilder:rbac:groups=g,resources=e,verbs=get
	_ = "// +kubebuilder:rbac:groups=g,resources=inAString,verbs=get"
}

/*
+kubebuilder:rbac:groups=g,resources=f,verbs=get
*/

// kubebuilder:rbac:groups=g,resources=g,verbs=get
// +kubebuilder:rbac:groups=g,resources=h,verbs=get,list
// +kubebuilder:rbac:group=g,resources=i,verbs=get
// +kubebuilder:rbac:groups=g,resources=j
// Write +kubebuilder:rbac: markers above.
`

func TestScan(t *testing.T) {
	want := []string{
		`1 [get pods cluster-wide]`,
		`4 [get a named x:y in system list a named x:y in system get a named z in system`,
		`6 [get /metrics] it is in the doc comment of type T`,
		`8 [get c cluster-wide] it is inside type T`,
		`13 [get d.g cluster-wide] it is in the doc comment of func F`,
		`15 [get e.g cluster-wide] it is inside func F`,
		`20 [get f.g cluster-wide] it is in a /* */ comment`,
		`23 [get g.g cluster-wide] it does not begin with`,
		`24 "list" is not NAME=VALUE`,
		`25 it has the unknown argument "group"`,
		`26 it has no verbs`,
	}
	for _, text := range []string{source, "\uFEFF" + strings.ReplaceAll(source, "\n", "\r\n")} {
		markers := Scan("main.go", []byte(text))
		if len(markers) != len(want) {
			t.Fatalf("got %d markers: %+v", len(markers), markers)
		}
		for i, m := range markers {
			got := fmt.Sprintf("%d %v %s", m.Line, m.Rule.Permissions(rbac.InNamespace(m.Namespace)), m.Ignored)
			if m.Malformed != nil {
				got = fmt.Sprintf("%d %v", m.Line, m.Malformed)
			}
			if !strings.HasPrefix(got, want[i]) || i < 2 && m.Ignored != "" {
				t.Errorf("got  %s\nwant %s", got, want[i])
			}
		}
	}
}

// FuzzFormat requires that any words come back from a marker as they went in.
func FuzzFormat(f *testing.F) {
	f.Add("", "pods/status", "system:a,b;c")
	f.Add("apps", "*", "\"\n}")
	f.Fuzz(func(t *testing.T, group, resource, name string) {
		if group == "core" {
			t.Skip("that is another spelling of the empty group")
		}
		rule := rbac.Rule{APIGroups: []string{group}, Resources: []string{resource, "x"}, ResourceNames: []string{name}, Verbs: []string{"get"}}
		markers := Scan("a.go", []byte("package a\n\n"+Format(rule, "shop")+"\n"))
		if len(markers) != 1 || !markers[0].Rule.Equal(&rule) || markers[0].Namespace != "shop" || markers[0].Malformed != nil {
			t.Errorf("%s gave %+v", Format(rule, "shop"), markers)
		}
		Scan("b.go", []byte(group+"// +kubebuilder:rbac:"+resource+name))
	})
}
