package snapfile

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"

	"leastwise/internal/diag"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// Write stores a Snapshot with one item to a line, in its own order, so that two can be compared
// with diff. The gaps are those of its input: reading it back finds the others again, as it does
// the objects that Kubernetes implies.
func Write(w io.Writer, s *snapshot.Snapshot, gaps []diag.Gap) error {
	h := header{
		APIVersion: Group + "/v1", Kind: Kind, Metadata: fields{"name": "snapshot"}, FormatVersion: firstFormat,
		KubeVersion: s.Version.String(), Gaps: diag.SortGaps(gaps), APIResources: s.APIResources, Cluster: (*cluster)(s.Cluster),
	}
	if s.Cloud != nil {
		h.FormatVersion, h.Cloud = FormatVersion, s.Cloud
	}
	list := listWriter{out: bufio.NewWriter(w)}
	// The List repeats the gaps for scripts, which find them there in every document.
	list.write(fmt.Sprintf(`{"apiVersion":"v1","kind":"List","schemaVersion":%d,"gaps":`, firstFormat), Gaps(s, gaps))
	list.write(`,"items":[`+"\n", h)
	for _, role := range s.Roles {
		list.add(&role.Meta, rbac.APIGroup, roleFields(role, s.Cluster != nil))
	}
	for _, binding := range s.Bindings {
		list.add(&binding.Meta, rbac.APIGroup, bindingFields(binding))
	}
	for _, namespace := range s.Namespaces {
		list.add(&namespace.Meta, "", fields{})
	}
	for _, account := range s.ServiceAccounts {
		list.add(&account.Meta, "", fields{}.with("automountServiceAccountToken", account.AutomountToken))
	}
	for _, secret := range s.TokenSecrets {
		list.add(&secret.Meta, "", tokenSecretFields(secret))
	}
	for _, secret := range s.OtherSecrets {
		list.add(&snapshot.Meta{Kind: "Secret", Namespace: secret.Namespace, Name: secret.Name}, "", fields{})
	}
	for _, configMap := range s.ConfigMaps {
		list.add(&configMap.Meta, "", fields{}.with("data", configMap.Data))
	}
	for _, node := range s.Nodes {
		list.add(&node.Meta, "", fields{})
	}
	for _, workload := range s.Workloads {
		object := workloadFields(workload)
		if custom := s.CustomOf(workload); custom != nil {
			spec, _ := custom.Fields["spec"].(map[string]any)
			maps.Copy(object.at("spec"), spec)
		}
		list.add(&workload.Meta, workload.Group, object)
	}
	for _, volume := range s.PersistentVolumes {
		list.add(&volume.Meta, "", volumeFields(volume))
	}
	for _, owned := range s.NodeObjects {
		list.add(&owned.Meta, nodeObjectGroups[owned.Kind], fields{}.with("spec.nodeName", owned.NodeName))
	}
	for _, custom := range s.Customs {
		if _, isWorkload := snapshot.PodSpecPath(custom.Group, custom.Kind); !isWorkload {
			list.add(&custom.Meta, custom.Group, customFields(custom))
		}
	}
	return list.close()
}

// Gaps returns all that Write records: those of the input, and those of the cloud's exports.
func Gaps(s *snapshot.Snapshot, ofInput []diag.Gap) []diag.Gap {
	if s.Cloud == nil {
		return diag.SortGaps(ofInput)
	}
	return diag.SortGaps(slices.Concat(ofInput, s.Cloud.Gaps))
}

// listWriter keeps its first error, and writes nothing after it.
type listWriter struct {
	out *bufio.Writer
	err error
}

func (l *listWriter) write(prefix string, value any) {
	if l.err != nil {
		return
	}
	var text []byte
	text, l.err = json.Marshal(value)
	if l.err == nil {
		_, l.err = fmt.Fprintf(diag.InertJSON(l.out), "%s%s", prefix, text)
	}
}

func (l *listWriter) add(meta *snapshot.Meta, group string, object fields) {
	if !meta.Implied {
		l.write(",\n", object.withMeta(meta, group))
	}
}

func (l *listWriter) close() error {
	if l.err == nil {
		_, l.err = l.out.WriteString("\n]}\n")
	}
	if l.err == nil {
		l.err = l.out.Flush()
	}
	return l.err
}
