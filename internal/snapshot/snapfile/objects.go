package snapfile

import (
	"maps"
	"path"
	"reflect"
	"strings"

	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

var nodeObjectGroups = map[string]string{
	"VolumeAttachment": "storage.k8s.io", "ResourceSlice": "resource.k8s.io", "PodCertificateRequest": "certificates.k8s.io",
}

// fields is a JSON object under construction.
type fields map[string]any

// with sets the value at a dotted path, unless it is empty.
func (f fields) with(dotted string, value any) fields {
	v := reflect.ValueOf(value)
	if v.IsZero() || (v.Kind() == reflect.Map || v.Kind() == reflect.Slice) && v.Len() == 0 {
		return f
	}
	keys := strings.Split(dotted, ".")
	f.at(keys[:len(keys)-1]...)[keys[len(keys)-1]] = value
	return f
}

// at returns the object at a path, making it if need be.
func (f fields) at(keys ...string) fields {
	for _, key := range keys {
		inner, ok := f[key].(fields)
		if !ok {
			inner = fields{}
			f[key] = inner
		}
		f = inner
	}
	return f
}

func (f fields) withMeta(meta *snapshot.Meta, group string) fields {
	f.with("apiVersion", path.Join(group, "v1")).with("kind", meta.Kind)
	metadata := f.at("metadata").with("name", meta.Name).with("namespace", meta.Namespace).with("labels", meta.Labels)
	for key, value := range meta.Annotations {
		metadata.at("annotations")[key] = value
	}
	// These two tell a reader that the object was accepted once and needs no checking. They also
	// make an API server refuse to apply it over the real one.
	metadata.with("uid", "snapshot").with("resourceVersion", "1")
	return f
}

// roleFields writes the rules after aggregation for a cluster, which is how it stores them.
func roleFields(role *snapshot.Role, ofCluster bool) fields {
	held := role.Written
	if ofCluster {
		held = role.Rules
	}
	var rules []rbac.Rule
	for _, rule := range held {
		rules = append(rules, rule.Rule)
	}
	return fields{}.with("rules", rules).with("aggregationRule.clusterRoleSelectors", role.Aggregation)
}

func bindingFields(binding *snapshot.Binding) fields {
	var subjects []fields
	for _, bound := range binding.Subjects {
		switch subject := bound.Subject; {
		case subject.Kind == rbac.KindServiceAccount && !bound.AsUser:
			subjects = append(subjects, fields{"kind": "ServiceAccount", "namespace": subject.Namespace, "name": subject.Name})
		case subject.Kind == rbac.KindGroup:
			subjects = append(subjects, fields{"kind": "Group", "name": subject.Name}.with("namespace", bound.IgnoredNamespace))
		default:
			subjects = append(subjects, fields{"kind": "User", "name": subject.Username()}.with("namespace", bound.IgnoredNamespace))
		}
	}
	return fields{"roleRef": binding.RoleRef}.with("subjects", subjects)
}

func tokenSecretFields(secret *snapshot.TokenSecret) fields {
	object := fields{"type": "kubernetes.io/service-account-token"}
	object.at("metadata", "annotations")["kubernetes.io/service-account.name"] = secret.ServiceAccount
	if secret.Finalized {
		object.at("metadata")["finalizers"] = []string{"leastwise/redacted"}
	}
	return object
}

// volumeFields writes any driver's Secrets as a CSI volume's, the one kind that has room for all.
func volumeFields(volume *snapshot.PersistentVolume) fields {
	object := fields{}.with("spec.claimRef", reference(volume.Claim)).with("spec.csi.driver", volume.CSIDriver)
	for i, key := range []string{"nodeStageSecretRef", "nodePublishSecretRef", "nodeExpandSecretRef"} {
		if i < len(volume.Secrets) {
			object.with("spec.csi."+key, reference(volume.Secrets[i]))
		}
	}
	return object
}

func reference(ref snapshot.Ref) fields {
	return fields{}.with("namespace", ref.Namespace).with("name", ref.Name)
}

func customFields(custom *snapshot.Custom) fields {
	object := fields{}
	maps.Copy(object, custom.Fields)
	return object
}
