package load

import (
	"bytes"
	"cmp"
	"path"
	"slices"

	"leastwise/internal/load/tree"
	"leastwise/internal/snapshot"
)

// podSpec finds the pod spec of a workload. Any kind that has containers where a Deployment has
// them is one, which includes Rollout, DeploymentConfig, CloneSet and Knative's Service.
func podSpec(o object, kind groupKind) (spec tree.Value, isWorkload bool) {
	path, known := snapshot.PodSpecPath(kind.group, kind.kind)
	spec = o.Get(path...)
	if known {
		return spec, true
	}
	builtIn := slices.Contains([]string{"", "apps", "batch", "extensions"}, kind.group)
	return spec, spec.Get("containers").Kind() == tree.List || builtIn && spec.Kind() == tree.Map
}

func (d *decoder) workload(o object, kind groupKind) {
	spec, isWorkload := podSpec(o, kind)
	if !isWorkload {
		return
	}
	w := &snapshot.Workload{Group: kind.group}
	d.meta(o, &w.Meta)
	for owner := range o.metadata.Get("ownerReferences").Items() {
		if owner.Get("controller").IsTrue() {
			w.OwnerKind, w.OwnerName = owner.Get("kind").Text(), owner.Get("name").Text()
		}
	}
	// A controller's template stands for its pods, of which there may be very many.
	isReplica := w.Kind == snapshot.KindPod && w.OwnerName != ""
	w.Pod.PodTemplate, w.Pod.NodeName = d.templates.read(spec, copiesTemplate(kind) && !isReplica), spec.Get("nodeName").Text()
	d.refusePlaceholder(o, spec.Get("serviceAccountName"))
	if w.Kind == snapshot.KindPod {
		readInstance(o, w)
	}
	d.Workloads = append(d.Workloads, w)
}

// readInstance adds what a Pod has and a template has not.
func readInstance(o object, w *snapshot.Workload) {
	status := o.Get("status")
	w.Pod.Mirror = o.metadata.Get("annotations", "kubernetes.io/config.mirror").Kind() != tree.Null
	w.Pod.Finished = status.Get("phase").Is("Succeeded") || status.Get("phase").Is("Failed")
	var claims, resourceClaims []string
	for claim := range status.Get("resourceClaimStatuses").Items() {
		addName(&resourceClaims, claim.Get("resourceClaimName").Text())
	}
	addName(&resourceClaims, status.Get("extendedResourceClaimStatus", "resourceClaimName").Text())
	for volume := range o.Get("spec", "volumes").Items() {
		if volume.Get("ephemeral").Kind() == tree.Map {
			addName(&claims, w.Name+"-"+volume.Get("name").Text())
		}
	}
	if len(claims)+len(resourceClaims) > 0 {
		own := new(*w.Pod.PodTemplate)
		own.Claims, own.ResourceClaims = append(claims, own.Claims...), append(resourceClaims, own.ResourceClaims...)
		sortNames(&own.Claims, &own.ResourceClaims)
		w.Pod.PodTemplate = own
	}
}

// podReader is the one definition of which fields of a pod affect access. It must not read those that
// appendTemplateKey leaves out.
type podReader struct {
	*snapshot.PodTemplate
	// environments is nil where none is kept.
	environments *environmentReader
}

func (p podReader) read(spec tree.Value) {
	p.ServiceAccount = cmp.Or(spec.Get("serviceAccountName").Text(), spec.Get("serviceAccount").Text())
	p.AutomountToken = optionalBool(spec.Get("automountServiceAccountToken"))
	for _, list := range []string{"containers", "initContainers", "ephemeralContainers"} {
		for container := range spec.Get(list).Items() {
			p.container(container)
		}
	}
	if spec.Get("hostPID").IsTrue() {
		addName(&p.HostAccess, "hostPID")
	}
	// Only a snapshot has usesHost.
	p.UsesHost = p.UsesHost || spec.Get("hostNetwork").IsTrue() || spec.Get("hostIPC").IsTrue() || spec.Get("usesHost").IsTrue()
	for secret := range spec.Get("imagePullSecrets").Items() {
		addName(&p.Secrets, secret.Get("name").Text())
	}
	for volume := range spec.Get("volumes").Items() {
		p.volume(volume)
	}
	for claim := range spec.Get("resourceClaims").Items() {
		addName(&p.ResourceClaims, cmp.Or(claim.Get("resourceClaimName").Text(), claim.Get("source", "resourceClaimName").Text()))
	}
	sortNames(&p.Secrets, &p.ConfigMaps, &p.Claims, &p.ResourceClaims, &p.TokenAudiences, &p.CSIDrivers, &p.HostAccess)
}

func (p podReader) container(v tree.Value) {
	container := snapshot.Container{
		Partial: v.Get("partial").IsTrue(), // Only a snapshot has this field.
		Name:    v.Get("name").Text(), Image: v.Get("image").Text(), Command: v.Get("command").Strings(), Args: v.Get("args").Strings(),
	}
	for variable := range v.Get("env").Items() {
		if from := variable.Get("valueFrom"); from.Kind() == tree.Map {
			addName(&p.Secrets, from.Get("secretKeyRef", "name").Text())
			addName(&p.ConfigMaps, from.Get("configMapKeyRef", "name").Text())
		}
		if name := variable.Get("name"); bytes.Contains(name.Bytes(), []byte("NAMESPACE")) {
			value := variable.Get("value").Text()
			if from := variable.Get("valueFrom"); from.Kind() == tree.Map {
				value = snapshot.Reference(name.Text())
				if comesFromElsewhere(from) {
					container.Foreign = append(container.Foreign, name.Text())
					slices.Sort(container.Foreign)
				}
			}
			setKey(&container.Namespaces, name.Text(), value)
		} else if slices.ContainsFunc(snapshot.ConfigMapVariables, name.Is) {
			setKey(&container.ConfigMapNames, name.Text(), snapshot.ConfigMapNameIn(name.Text(), variable.Get("value").Text()))
		}
	}
	if p.environments != nil {
		container.Environment, container.HookWords = p.environments.read(v), hookWords(v)
	}
	p.Containers = append(p.Containers, container)
	for from := range v.Get("envFrom").Items() {
		addName(&p.Secrets, from.Get("secretRef", "name").Text())
		addName(&p.ConfigMaps, from.Get("configMapRef", "name").Text())
	}
	context := v.Get("securityContext")
	if context.Get("privileged").IsTrue() || context.Get("windowsOptions", "hostProcess").IsTrue() {
		addName(&p.HostAccess, "privileged")
	}
	for capability := range context.Get("capabilities", "add").Items() {
		p.UsesHost = p.UsesHost || !slices.ContainsFunc(baselineCapabilities, capability.Is)
	}
	for port := range v.Get("ports").Items() {
		number := port.Get("hostPort")
		p.UsesHost = p.UsesHost || number.Kind() != tree.Null && string(number.Bytes()) != "0"
	}
}

var baselineCapabilities = []string{
	"AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD", "NET_BIND_SERVICE", "SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT",
}

// comesFromElsewhere reports whether a valueFrom has another source than the pod's namespace. A snapshot writes
// an empty one for that namespace.
func comesFromElsewhere(from tree.Value) bool {
	for _, source := range from.Fields() {
		if source.Kind() == tree.Map && !source.Get("fieldPath").Is("metadata.namespace") {
			return true
		}
	}
	return false
}

func (p podReader) volume(v tree.Value) {
	for key, source := range v.Fields() {
		switch string(key.Bytes()) {
		case "secret", "azureFile":
			addName(&p.Secrets, source.Get("secretName").Text())
		case "cephfs", "cinder", "flexVolume", "iscsi", "rbd", "scaleIO", "storageos":
			addName(&p.Secrets, source.Get("secretRef", "name").Text())
		case "csi":
			addName(&p.CSIDrivers, source.Get("driver").Text())
			addName(&p.Secrets, source.Get("nodePublishSecretRef", "name").Text())
		case "configMap":
			addName(&p.ConfigMaps, source.Get("name").Text())
		case "persistentVolumeClaim":
			addName(&p.Claims, source.Get("claimName").Text())
		case "hostPath":
			p.UsesHost = true
			if mounted := path.Clean(source.Get("path").Text()); snapshot.ExposesNode(mounted) {
				addName(&p.HostAccess, snapshot.HostPathAccess+mounted)
			}
		case "projected":
			for projection := range source.Get("sources").Items() {
				p.projection(projection)
			}
		}
	}
}

func (p podReader) projection(v tree.Value) {
	addName(&p.Secrets, v.Get("secret", "name").Text())
	addName(&p.ConfigMaps, v.Get("configMap", "name").Text())
	if token := v.Get("serviceAccountToken"); token.Kind() == tree.Map {
		audience := token.Get("audience").Text()
		p.ProjectsAPIToken = p.ProjectsAPIToken || audience == ""
		addName(&p.TokenAudiences, audience)
	}
}

func addName(list *[]string, name string) {
	if name != "" {
		*list = append(*list, name)
	}
}

func sortNames(lists ...*[]string) {
	for _, names := range lists {
		slices.Sort(*names)
		*names = slices.Compact(*names)
	}
}
