package main

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// kinds are those of a cluster's folder, in an order that an API server accepts.
var kinds = []struct{ name, resource, kubesplainingKey string }{
	{"Namespace", "namespaces", "namespaces"},
	{"Node", "nodes", "nodes"},
	{"ServiceAccount", "serviceaccounts", "service_accounts"},
	{"ClusterRole", "clusterroles", "cluster_roles"},
	{"ClusterRoleBinding", "clusterrolebindings", "cluster_role_bindings"},
	{"Role", "roles", "roles"},
	{"RoleBinding", "rolebindings", "role_bindings"},
	{"Pod", "pods", "pods"},
}

func listFiles(folder string) []string {
	files, _ := filepath.Glob(filepath.Join(folder, "*.json")) // The pattern is valid.
	return files
}

// eachItem streams the items of a List, since this process's memory is a floor under the peaks
// that it measures.
func eachItem[T any](folder, resource string, visit func(T) error) error {
	file, err := os.Open(filepath.Join(folder, resource+".json"))
	if err != nil {
		return err
	}
	defer file.Close()
	decoder := json.NewDecoder(file)
	decoder.UseNumber()
	for token := json.Token(nil); token != json.Delim('['); {
		if token, err = decoder.Token(); err != nil {
			return err
		}
	}
	for decoder.More() {
		var item T
		if err := decoder.Decode(&item); err != nil {
			return err
		}
		if err := visit(item); err != nil {
			return err
		}
	}
	return nil
}

func writeKubesplainingSnapshot(w io.Writer, folder string) error {
	opening := `{"metadata": {}, "resources": {`
	for _, kind := range kinds {
		fmt.Fprintf(w, "%s%q: [", opening, kind.kubesplainingKey)
		separator := ""
		err := eachItem(folder, kind.resource, func(item json.RawMessage) error {
			_, err := fmt.Fprintf(w, "%s\n%s", separator, item)
			separator = ","
			return err
		})
		if err != nil {
			return err
		}
		opening = "],\n"
	}
	_, err := fmt.Fprintln(w, "]}}")
	return err
}

// writeYAMLList writes the cluster as one `kubectl get -o yaml`. A YAML library would take minutes.
func writeYAMLList(w io.Writer, folder string) error {
	fmt.Fprint(w, "apiVersion: v1\nitems:\n")
	for _, kind := range kinds {
		err := eachItem(folder, kind.resource, func(item any) error {
			writeYAML(w, []any{item}, "", "")
			return nil
		})
		if err != nil {
			return err
		}
	}
	_, err := fmt.Fprint(w, "kind: List\nmetadata:\n  resourceVersion: \"\"\n")
	return err
}

var plainScalar = regexp.MustCompile(`^[a-zA-Z/]([\w./:-]*\w)?$`)

// writeYAML starts a value's first line with lead, and its other lines with indent.
func writeYAML(w io.Writer, value any, firstPrefix, indent string) {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			switch field := value[key].(type) {
			case map[string]any:
				fmt.Fprintf(w, "%s%s:\n", firstPrefix, key)
				writeYAML(w, field, indent+"  ", indent+"  ")
			case []any:
				fmt.Fprintf(w, "%s%s:\n", firstPrefix, key)
				writeYAML(w, field, indent, indent)
			default:
				writeYAML(w, field, firstPrefix+key+": ", "")
			}
			firstPrefix = indent
		}
	case []any:
		for _, item := range value {
			writeYAML(w, item, firstPrefix+"- ", indent+"  ")
		}
	case string:
		if plainScalar.MatchString(value) && !strings.EqualFold(value, "true") {
			fmt.Fprintf(w, "%s%s\n", firstPrefix, value)
		} else {
			fmt.Fprintf(w, "%s%q\n", firstPrefix, value)
		}
	default:
		fmt.Fprintf(w, "%s%v\n", firstPrefix, value)
	}
}
