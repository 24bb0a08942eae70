package load

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/load/tree"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
	"leastwise/internal/snapshot/snapfile"
)

func (d *decoder) snapshotHeader(o object) {
	d.isSnapshot = true
	earlier := d.Cluster
	text, err := json.Marshal(o.Any())
	if err == nil {
		err = snapfile.ReadHeader(text, diag.Position{Line: o.Line()}, &d.Objects)
	}
	if d.err = cmp.Or(d.err, err); d.Cluster != earlier {
		d.clusters++
	}
}

func (d *decoder) serviceAccount(o object) {
	account := &snapshot.ServiceAccount{AutomountToken: optionalBool(o.Get("automountServiceAccountToken"))}
	d.meta(o, &account.Meta)
	checker{d, account.Title()}.shape("", o.Value, serviceAccountShape)
	d.ServiceAccounts = append(d.ServiceAccounts, account)
}

// secret keeps whose token a token Secret holds, and never looks at any Secret's data.
func (d *decoder) secret(o object) {
	if !o.Get("type").Is("kubernetes.io/service-account-token") {
		d.OtherSecrets = append(d.OtherSecrets, snapshot.Ref{Namespace: d.namespaceOf(o), Name: o.name()})
		return
	}
	secret := &snapshot.TokenSecret{ServiceAccount: o.metadata.Get("annotations", "kubernetes.io/service-account.name").Text()}
	secret.Finalized = o.metadata.Get("finalizers").Len() > 0
	d.meta(o, &secret.Meta)
	d.TokenSecrets = append(d.TokenSecrets, secret)
}

// persistentVolumeSecrets are the references in a PersistentVolume's spec that a kubelet follows.
// Those of a CSI controller are not among them.
var persistentVolumeSecrets = [][]string{
	{"csi", "nodeStageSecretRef"}, {"csi", "nodePublishSecretRef"}, {"csi", "nodeExpandSecretRef"},
	{"cephfs", "secretRef"}, {"cinder", "secretRef"}, {"flexVolume", "secretRef"}, {"iscsi", "secretRef"},
	{"rbd", "secretRef"}, {"scaleIO", "secretRef"}, {"storageos", "secretRef"},
}

func (d *decoder) persistentVolume(o object) {
	spec := o.Get("spec")
	volume := &snapshot.PersistentVolume{Claim: reference(spec.Get("claimRef")), CSIDriver: spec.Get("csi", "driver").Text()}
	d.meta(o, &volume.Meta)
	secrets := []snapshot.Ref{{Namespace: spec.Get("azureFile", "secretNamespace").Text(), Name: spec.Get("azureFile", "secretName").Text()}}
	for _, path := range persistentVolumeSecrets {
		secrets = append(secrets, reference(spec.Get(path...)))
	}
	for _, secret := range secrets {
		if secret.Name != "" && !slices.Contains(volume.Secrets, secret) {
			volume.Secrets = append(volume.Secrets, secret)
		}
	}
	d.PersistentVolumes = append(d.PersistentVolumes, volume)
}

func reference(v tree.Value) snapshot.Ref {
	return snapshot.Ref{Namespace: v.Get("namespace").Text(), Name: v.Get("name").Text()}
}

func (d *decoder) nodeObject(o object) {
	owned := &snapshot.NodeObject{NodeName: o.Get("spec", "nodeName").Text()}
	d.meta(o, &owned.Meta)
	d.NodeObjects = append(d.NodeObjects, owned)
}

// The verbs that the API server serves for a custom resource and for its subresources.
var (
	customVerbs            = slices.Sorted(slices.Values(rbac.StandardVerbs))
	customSubresourceVerbs = []string{"get", "patch", "update"}
)

func (d *decoder) customResourceDefinition(o object) {
	spec, names := o.Get("spec"), o.Get("spec", "names")
	kind := names.Get("kind").Text()
	resource := snapshot.APIResource{
		Group: spec.Get("group").Text(), Name: names.Get("plural").Text(), Kind: kind,
		Singular:   cmp.Or(names.Get("singular").Text(), strings.ToLower(kind)),
		Namespaced: !spec.Get("scope").Is("Cluster"), ShortNames: names.Get("shortNames").Strings(), Verbs: customVerbs,
	}
	if resource.Group == "" || resource.Name == "" {
		return
	}
	d.APIResources = append(d.APIResources, resource)
	// Before v1, subresources could also stand once for all versions.
	holders := append(slices.Collect(spec.Get("versions").Items()), spec)
	for _, subresource := range []struct{ name, kind string }{{"scale", "Scale"}, {"status", kind}} {
		if slices.ContainsFunc(holders, func(v tree.Value) bool { return v.Get("subresources", subresource.name).Kind() == tree.Map }) {
			d.APIResources = append(d.APIResources, snapshot.APIResource{
				Group: resource.Group, Name: resource.Name + "/" + subresource.name, Kind: subresource.kind,
				Namespaced: resource.Namespaced, Verbs: customSubresourceVerbs,
			})
		}
	}
}

func (d *decoder) custom(o object, kind groupKind) {
	for _, known := range snapshot.CustomKinds {
		if kind != (groupKind{known.Group, known.Kind}) {
			continue
		}
		if kind.group == FluxSourceGroup && (isPlaceholder(o, o.metadata.Get("name")) || isPlaceholder(o, o.metadata.Get("namespace"))) {
			return // A source grants nothing, so its file need not be rendered.
		}
		custom := &snapshot.Custom{Group: kind.group}
		d.meta(o, &custom.Meta)
		custom.Fields = known.Keep(func(paths []string) any { return prune(o.Value, paths) })
		d.Customs = append(d.Customs, custom)
	}
}

// prune returns the parts of v that the dotted paths lead to, through every element of a list.
func prune(v tree.Value, paths []string) any {
	if slices.Contains(paths, "") {
		return v.Any()
	}
	if v.Kind() == tree.List {
		items := []any{}
		for item := range v.Items() {
			items = append(items, prune(item, paths))
		}
		return items
	}
	below := map[string][]string{}
	for _, path := range paths {
		key, rest, _ := strings.Cut(path, ".")
		below[key] = append(below[key], rest)
	}
	fields := map[string]any{}
	for key, rest := range below {
		if value := v.Get(key); value.Kind() != tree.Null {
			fields[key] = prune(value, rest)
		}
	}
	return fields
}
