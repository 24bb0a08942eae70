package launch_test

import (
	"fmt"
	"strings"
	"testing"

	"leastwise/internal/load"
	"leastwise/internal/needs/launch"
	"leastwise/internal/snapshot"
)

// deployment has one container with the fields, which are YAML in flow style.
func deployment(fields string) string {
	return fmt.Sprintf(`apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      serviceAccountName: runner
      containers:
      - {name: main, image: "example.com/operator:v1", %s}
`, fields)
}

func configMap(metadata, data string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {%s}, data: {%s}}\n", metadata, data)
}

// install reads each text as a file, into the namespace shop.
func install(t *testing.T, files ...string) *snapshot.Snapshot {
	t.Helper()
	var streams []load.Stream
	for i, text := range files {
		streams = append(streams, load.Stream{Name: fmt.Sprint(i), Text: []byte(text)})
	}
	objects, err := load.Parse(streams...)
	if err != nil {
		t.Fatal(err)
	}
	return snapshot.New(objects, snapshot.Options{InstallNamespace: "shop"})
}

func first(s *snapshot.Snapshot) launch.Launch {
	return launch.Of(s, s.Workloads[0], s.Workloads[0].Pod.Containers[0])
}

// variable reads as =text, "absent", "set" to an unknown value, or "unknown".
func variable(l launch.Launch, name string) string {
	switch value, set := l.Variable(name); {
	case value.Known && set:
		return "=" + value.Text
	case value.Text != "":
		return "a text that is not known or not set: " + value.Text
	case value.Known:
		return "absent"
	case set:
		return "set"
	default:
		return "unknown"
	}
}

// list joins values with "|". An unknown one is "?", and "..." ends a list that is not complete.
func list(values []launch.Value, complete bool) string {
	var texts []string
	for _, value := range values {
		if !value.Known {
			value.Text += "?"
		}
		texts = append(texts, value.Text)
	}
	if !complete {
		texts = append(texts, "...")
	}
	return strings.Join(texts, "|")
}
