package snapfile

import (
	"maps"
	"slices"
	"strings"

	"leastwise/internal/snapshot"
)

// workloadFields writes the shortest workload that reads back as the same one. How its pod refers
// to a Secret or ConfigMap is not kept: each becomes a source of one projected volume.
func workloadFields(w *snapshot.Workload) fields {
	object, pod := fields{}, &w.Pod
	if w.OwnerName != "" {
		object.with("metadata.ownerReferences", []fields{{"kind": w.OwnerKind, "name": w.OwnerName, "controller": true}})
	}
	if pod.Mirror {
		object.at("metadata", "annotations")["kubernetes.io/config.mirror"] = "true"
	}
	if pod.Finished {
		object.with("status.phase", "Succeeded")
	}
	path, _ := snapshot.PodSpecPath(w.Group, w.Kind)
	spec := object.at(path...)
	spec["containers"] = containers(pod)
	spec.with("serviceAccountName", pod.ServiceAccount).with("automountServiceAccountToken", pod.AutomountToken).
		with("nodeName", pod.NodeName).with("hostPID", slices.Contains(pod.HostAccess, "hostPID")).
		with("usesHost", pod.UsesHost).with("volumes", volumes(pod)).with("resourceClaims", each("resourceClaimName", pod.ResourceClaims))
	return object
}

func containers(pod *snapshot.PodSpec) []fields {
	written := make([]fields, len(pod.Containers))
	for i, container := range pod.Containers {
		container = container.Redacted()
		var variables []fields
		for _, name := range slices.Sorted(maps.Keys(container.Namespaces)) {
			from := fields{}
			if slices.Contains(container.Foreign, name) {
				from["configMapKeyRef"] = fields{}
			}
			variables = append(variables, fields{"name": name, "valueFrom": from})
		}
		for _, name := range slices.Sorted(maps.Keys(container.ConfigMapNames)) {
			variables = append(variables, fields{"name": name, "value": container.ConfigMapNames[name]})
		}
		written[i] = fields{}.with("name", container.Name).with("image", container.Image).
			with("command", container.Command).with("args", container.Args).with("env", variables).with("partial", container.Partial).
			with("securityContext.privileged", i == 0 && slices.Contains(pod.HostAccess, "privileged"))
	}
	return written
}

func volumes(pod *snapshot.PodSpec) []fields {
	sources := slices.Concat(each("secret.name", pod.Secrets), each("configMap.name", pod.ConfigMaps),
		each("serviceAccountToken.audience", pod.TokenAudiences))
	if pod.ProjectsAPIToken {
		sources = append(sources, fields{"serviceAccountToken": fields{}})
	}
	written := slices.Concat(each("persistentVolumeClaim.claimName", pod.Claims), each("csi.driver", pod.CSIDrivers))
	if len(sources) > 0 {
		written = append(written, fields{}.with("projected.sources", sources))
	}
	for _, access := range pod.HostAccess {
		if path, ok := strings.CutPrefix(access, snapshot.HostPathAccess); ok {
			written = append(written, fields{}.with("hostPath.path", path))
		}
	}
	return written
}

// each returns one object for each value, with that value at the dotted path.
func each(dotted string, values []string) []fields {
	objects := make([]fields, len(values))
	for i, value := range values {
		objects[i] = fields{}.with(dotted, value)
	}
	return objects
}
