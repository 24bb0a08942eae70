package load

import (
	"bytes"
	"cmp"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/load/tree"
	"leastwise/internal/snapshot"
	"leastwise/internal/snapshot/snapfile"
)

// objectType is an object's apiVersion and kind.
type objectType struct{ apiVersion, kind string }

func typeOf(v tree.Value) objectType {
	return objectType{v.Get("apiVersion").Text(), v.Get("kind").Text()}
}

func (t objectType) groupKind() groupKind {
	if group, _, found := strings.Cut(t.apiVersion, "/"); found {
		return groupKind{group, t.kind}
	}
	return groupKind{"", t.kind}
}

type groupKind struct{ group, kind string }

// listHeader is a List without its items.
type listHeader struct {
	objectType
	line      int
	continues bool
}

// read adds the fields of a List, or of a part of one.
func (l *listHeader) read(v tree.Value) {
	written := typeOf(v)
	l.apiVersion, l.kind = cmp.Or(written.apiVersion, l.apiVersion), cmp.Or(written.kind, l.kind)
	l.line = cmp.Or(l.line, v.Line())
	l.continues = l.continues || !v.Get("metadata", "continue").Is("")
}

// itemType is the type of the items that state none, as in the API server's RoleList.
func (l *listHeader) itemType() objectType {
	if kind, typed := strings.CutSuffix(l.kind, "List"); typed && kind != "" {
		return objectType{l.apiVersion, kind}
	}
	return objectType{}
}

// decoder turns parsed documents into objects, keeping only what the analyses read.
type decoder struct {
	*found
	stream *Stream
	// sawUntyped is set by a map that states no apiVersion or no kind.
	sawUntyped bool
	templates  templateReader
	// err is the first reason that the current document cannot be used.
	err error
}

// object is a Kubernetes object that is being decoded.
type object struct {
	tree.Value
	objectType
	metadata tree.Value
}

// document decodes an object, a List or a bare list of them.
func (d *decoder) document(v tree.Value, inherited objectType) error {
	items := v
	if v.Kind() == tree.Map {
		d.checkJoined(v)
		if items = v.Get("items"); items.Kind() != tree.List {
			d.object(v, inherited)
			return d.err
		}
		var list listHeader
		list.read(v)
		inherited = list.itemType()
		d.checkList(list)
	}
	for item := range items.Items() {
		if err := d.document(item, inherited); err != nil {
			return err
		}
	}
	return nil
}

// checkList notices a List that lacks some of its items.
func (d *decoder) checkList(list listHeader) {
	at := d.stream.position(list.line)
	switch {
	case list.continues:
		d.Gaps = append(d.Gaps, diag.GapPartialList.New(at, "this List is only one page of a longer one").WithRemedy("list again without a limit"))
	case list.apiVersion == "v1" && list.kind == "":
		d.Gaps = append(d.Gaps, diag.GapPartialList.New(at, "this List has no kind, which kubectl writes last, so the List might be incomplete"))
	}
}

// object gives every map one of three ends. It is read, or it is of a kind that is known to grant nothing, or
// it is searched for RBAC, which is then a gap.
func (d *decoder) object(v tree.Value, inherited objectType) {
	written := typeOf(v)
	o := object{v, objectType{cmp.Or(written.apiVersion, inherited.apiVersion), cmp.Or(written.kind, inherited.kind)}, v.Get("metadata")}
	if o.apiVersion == "" || o.kind == "" {
		d.sawUntyped = true
	}
	if d.isStandIn(o) || d.unwrap(o) {
		return
	}
	if kind := d.rbacKind(o); kind != "" {
		d.count++
		d.rbac(o, kind)
		return
	}
	if o.groupKind() == (groupKind{snapfile.Group, snapfile.Kind}) {
		d.snapshotHeader(o)
	}
	if o.apiVersion == "" || o.kind == "" || o.name() == "" {
		d.otherData++
		d.checkIncomplete(o)
		d.checkOtherData(o)
		return
	}
	d.count++
	kind := o.groupKind()
	d.keepDocument(o, kind)
	switch kind {
	case groupKind{"", "ServiceAccount"}:
		d.serviceAccount(o)
	case groupKind{"", "Namespace"}:
		namespace := &snapshot.Namespace{}
		d.meta(o, &namespace.Meta)
		if d.Namespaces = append(d.Namespaces, namespace); namespace.Name == snapshot.SystemNamespace {
			d.SystemUID = o.metadata.Get("uid").Text()
		}
	case groupKind{"", "Node"}:
		node := &snapshot.Node{}
		d.meta(o, &node.Meta)
		d.Nodes = append(d.Nodes, node)
	case groupKind{"", "Secret"}:
		d.secret(o)
	case groupKind{"", "ConfigMap"}:
		d.configMap(o)
		d.settings(o)
	case groupKind{"", "PersistentVolume"}:
		d.persistentVolume(o)
	case groupKind{"storage.k8s.io", "VolumeAttachment"}, groupKind{"resource.k8s.io", "ResourceSlice"},
		groupKind{"certificates.k8s.io", "PodCertificateRequest"}:
		d.nodeObject(o)
	case groupKind{"apiextensions.k8s.io", "CustomResourceDefinition"}:
		d.customResourceDefinition(o)
	default:
		d.checkKind(o)
		d.workload(o, kind)
		d.custom(o, kind)
		d.checkOtherKind(o, kind)
	}
}

// checkJoined notices two objects with no "---" between them, of which kubectl sees only the last.
func (d *decoder) checkJoined(v tree.Value) {
	const message = "a second apiVersion in one document hides the object before it"
	var first tree.Value
	for key := range v.Fields() {
		switch {
		case !key.Is("apiVersion") || key.Merged():
		case first.Kind() == tree.Null:
			first = key
		case mayAffectAccess(v):
			d.Gaps = append(d.Gaps, diag.GapJoinedDocuments.New(d.at(key), message))
		default:
			d.warnf(key, message)
		}
	}
}

// name writes "*" for the part of a name that the API server would generate.
func (o object) name() string {
	if name := o.metadata.Get("name").Text(); name != "" {
		return name
	}
	if prefix := o.metadata.Get("generateName").Text(); prefix != "" {
		return prefix + "*"
	}
	return ""
}

// stored reports whether an API server has accepted the object.
func (o object) stored() bool {
	return !o.metadata.Get("uid").Is("") && !o.metadata.Get("resourceVersion").Is("")
}

// isExported reports whether the object comes from a cluster, and nothing in the input installs it again.
func (d *decoder) isExported(o object) bool {
	return d.stream.Installer == nil && d.stream.Origin != FromHelm && o.stored()
}

func (d *decoder) meta(o object, meta *snapshot.Meta) {
	*meta = snapshot.Meta{
		Kind: o.kind, Name: o.name(), Namespace: d.namespaceOf(o),
		Labels: o.metadata.Get("labels").StringMap(), Position: d.at(o.Value), Installer: d.stream.Installer, Shaped: d.stream.Shaped,
	}
	for key, value := range o.metadata.Get("annotations").Fields() {
		if name := key.Text(); snapshot.KeepsAnnotation(name) {
			setKey(&meta.Annotations, name, value.Text())
		}
	}
	if o.metadata.Get("name").Is("") {
		d.generated = append(d.generated, meta)
	}
	d.refusePlaceholder(o, o.metadata.Get("name"))
	d.refusePlaceholder(o, o.metadata.Get("namespace"))
}

func (d *decoder) namespaceOf(o object) string {
	if o.kind == snapshot.KindClusterRole || o.kind == snapshot.KindClusterRoleBinding {
		return ""
	}
	return cmp.Or(o.metadata.Get("namespace").Text(), d.stream.Namespace)
}

// refusePlaceholder fails on a template that happens to be valid YAML, such as name: "{{ .Name }}".
func (d *decoder) refusePlaceholder(o object, v tree.Value) {
	if d.err == nil && isPlaceholder(o, v) {
		d.err = tree.Unrendered(v.Line())
	}
}

func isPlaceholder(o object, v tree.Value) bool {
	return bytes.Contains(v.Bytes(), []byte("{{")) && !o.stored()
}

func (d *decoder) at(v tree.Value) diag.Position { return d.stream.position(v.Line()) }

func (d *decoder) warnf(v tree.Value, format string, args ...any) {
	d.Warnings = append(d.Warnings, diag.Warnf(d.at(v), format, args...))
}

// setKey makes the map only when it gets a key, since most stay empty.
func setKey(texts *map[string]string, key, value string) {
	if *texts == nil {
		*texts = map[string]string{}
	}
	(*texts)[key] = value
}

func optionalBool(v tree.Value) *bool {
	if v.Kind() != tree.Bool {
		return nil
	}
	return new(v.IsTrue())
}
