package load

import (
	"reflect"
	"strings"
	"testing"

	"leastwise/internal/snapshot"
)

const replica = `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"web","ownerReferences":[{"controller":false,"name":"web"}]},"spec":{
"nodeName":"one","hostname":"web","serviceAccountName":"app","automountServiceAccountToken":null,"hostPID":false,
"containers":[{"name":"main","image":"app:1","args":[],"env":[{"name":"NAMESPACE","value":"shop"}],"volumeMounts":[{"name":"token-a"}]}],
"initContainers":[],"volumes":[{"name":"token-a","secret":{"secretName":"tls"}},{"name":"scratch","emptyDir":{}}]},"status":{}}`

func TestAPodIsReadAlikeAloneAndAfterAnother(t *testing.T) {
	read := func(pods ...string) []*snapshot.Workload {
		objects, err := Parse(Stream{Text: []byte("[" + strings.Join(pods, ",") + "]"), Lines: map[int]int{}})
		if err != nil {
			t.Fatal(err)
		}
		return objects.Workloads
	}
	pods := []string{replica}
	for _, change := range [][2]string{
		{`"one"`, `"two"`}, {"token-a", "token-b"}, {`"app"`, `"other"`}, {":null", ":false"}, {`PID":false`, `PID":true`},
		{`"controller":false`, `"controller":true`}, {`"main"`, `"side"`}, {`"args":[]`, `"args":{}`}, {`"args":[]`, `"args":[null]`},
		{`"shop"`, `"bank"`}, {`"tls"`, `"key"`}, {`,"args"`, `},{"args"`}, {`"initContainers":[]`, `"initContainers":[{}]`},
		{`"initContainers"`, `"containers"`}, {`"initContainers":[]`, `"ephemeralContainers":[{"name":"debug"}]`},
		{`"emptyDir"`, `"ephemeral"`}, {`"status":{}`, `"status":{"resourceClaimStatuses":[{"resourceClaimName":"gpu"}]}`},
	} {
		pods = append(pods, strings.ReplaceAll(replica, change[0], change[1]))
	}
	for i, first := range pods {
		for j, second := range pods {
			if got, want := read(first, second), append(read(first), read(second)...); !reflect.DeepEqual(got, want) {
				t.Errorf("pod %d after pod %d: got %+v, want %+v", j, i, *got[1].Pod.PodTemplate, *want[1].Pod.PodTemplate)
			}
		}
	}
}
