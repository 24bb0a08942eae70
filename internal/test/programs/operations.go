package programs

import (
	"maps"
	"slices"
)

// operation is something to ask of the server. Its code has ctx, c, ns and name, and returns an error.
type operation struct {
	row
	// sends are the requests that it must be seen to make: "verb", "verb /subresource" or
	// "verb resource". later are the same, but do not count towards confinement.
	sends, later []string
	// kinds are those that it works on. With none, it works on all that are not special.
	kinds []string
	// names are further resources that the code names or implies.
	names []string
	// creates says that the object does not exist at first.
	creates bool
	// collection says that the namespace may be empty.
	collection bool
	// live says that a manager's client does not use its cache.
	live bool
	// implied is the namespace, where a library chooses it.
	implied *namespace
	// prepare adds the further objects that it needs in a namespace.
	prepare func(t *task, ns string)
	declare string
	code    code
}

func (operation) table() string { return "operation" }

// code is an operation's code for each set of client families.
type code map[family]string

func (o operation) codeFor(c client) string {
	for _, families := range slices.Sorted(maps.Keys(o.code)) {
		if families&c.family != 0 {
			return o.code[families]
		}
	}
	return ""
}

func list(words ...string) []string { return words }

// result returns the error of a call that has two results.
func result(call string) string { return "_, failure := " + call + "\nreturn failure" }

func request(verb, rest string) string {
	return "return c." + verb + `$NAMESPACED.Resource("$RESOURCE")` + rest + ".Do(ctx).Error()"
}

const (
	fetch     = "obj, err := $API.Get(ctx, name, metav1.GetOptions{})\n$CHECK\n"
	read      = "obj := &$TYPE{}\nif err := c.Get(ctx, $KEY, obj); err != nil {\nreturn err\n}\n"
	annotate  = "obj.SetAnnotations(map[string]string{\"seen\": \"true\"})\n"
	asJSON    = `.SetHeader("Content-Type", "application/json")`
	selected  = `metav1.ListOptions{LabelSelector: "instance=" + name}`
	stopWatch = "\n$CHECK\nwatcher.Stop()\nreturn nil"
)

var (
	withStatus = list("Pod", "Service", "Deployment", "StatefulSet", "Node", "Widget")
	withScale  = list("Deployment", "StatefulSet")
	// withoutSpec are valid with only a name.
	withoutSpec = list("ConfigMap", "Secret", "ServiceAccount", "Endpoints", "Lease", "NetworkPolicy")
)

var operations = slices.Concat(plainOperations, watchingOperations, checkedOperations)

// plainOperations take just the permissions of their requests.
var plainOperations = []operation{
	{row: row{"get", 24}, sends: list("get"), code: code{
		typed | dynamic | metadata: result("$API.Get(ctx, name, metav1.GetOptions{})"),
		handBuilt:                  request("Get()", ".Name(name)"),
		reader:                     "return c.Get(ctx, $KEY, &$TYPE{})",
		rawHTTP:                    "return c.send(ctx, http.MethodGet, $URL)",
	}},
	{row: row{"get by path", 1}, sends: list("get"), code: code{handBuilt: "return c.Get().AbsPath($URL).Do(ctx).Error()"}},
	{row: row{"get unstructured", 2}, sends: list("get"), live: true, code: code{
		writer: "obj := &unstructured.Unstructured{}\nobj.SetGroupVersionKind($GVK)\nreturn c.Get(ctx, $KEY, obj)",
	}},
	{row: row{"get metadata", 1}, sends: list("get"), code: code{
		writer: "obj := &metav1.PartialObjectMetadata{}\nobj.SetGroupVersionKind($GVK)\nreturn c.Get(ctx, $KEY, obj)",
	}},
	{row: row{"get through a generic helper", 2}, sends: list("get"), code: code{reader: result("load[$TYPE](ctx, c, $KEY)")},
		declare: `func load[T any, P interface {
			*T
			client.Object
		}](ctx context.Context, c client.Reader, key client.ObjectKey) (P, error) {
			obj := P(new(T))
			return obj, c.Get(ctx, key, obj)
		}`},
	{row: row{"get a kind from the scheme", 1}, sends: list("get"), code: code{
		writer: "obj, err := c.Scheme().New($GVK)\n$CHECK\nreturn c.Get(ctx, $KEY, obj.(client.Object))",
	}},
	{row: row{"list", 16}, sends: list("list"), collection: true, code: code{
		typed | dynamic | metadata: result("$API.List(ctx, metav1.ListOptions{})"),
		handBuilt:                  request("Get()", ""),
		reader:                     "return c.List(ctx, &$LIST{}, client.InNamespace(ns))",
	}},
	{row: row{"list with options", 4}, sends: list("list"), collection: true, code: code{
		typed | dynamic | metadata: result("$API.List(ctx, " + selected + ")"),
		reader:                     "return c.List(ctx, &$LIST{}, &client.ListOptions{Namespace: ns})",
	}},
	{row: row{"list, confined if there is a namespace", 3}, sends: list("list"), collection: true, code: code{
		reader: `filters := []client.ListOption{client.MatchingLabels{"instance": name}}
			if ns != "" {
				filters = append(filters, client.InNamespace(ns))
			}
			return c.List(ctx, &$LIST{}, filters...)`,
	}},
	{row: row{"list one name", 2}, sends: list("list"), collection: true, code: code{
		typed | dynamic | metadata: result(`$API.List(ctx, metav1.ListOptions{FieldSelector: "metadata.name=" + name})`),
	}},
	{row: row{"list in pages", 1}, sends: list("list"), collection: true, code: code{
		typed | dynamic: `pages := pager.New(func(ctx context.Context, o metav1.ListOptions) (runtime.Object, error) { return $API.List(ctx, o) })
			return pages.EachListItem(ctx, metav1.ListOptions{}, func(runtime.Object) error { return nil })`,
	}},
	{row: row{"list, then delete each", 2}, sends: list("list"), later: list("delete"), code: code{
		typed | dynamic | metadata: "found, err := $API.List(ctx, " + selected + `)
			$CHECK
			for _, item := range found.Items {
				err = errors.Join(err, $API.Delete(ctx, item.GetName(), metav1.DeleteOptions{}))
			}
			return err`,
		writer: `found := &$LIST{}
			err := c.List(ctx, found, client.InNamespace(ns), client.MatchingLabels{"instance": name})
			for i := range found.Items {
				err = errors.Join(err, c.Delete(ctx, &found.Items[i]))
			}
			return err`,
	}},
	{row: row{"watch", 4}, sends: list("watch"), collection: true, code: code{
		typed | dynamic | metadata: `watcher, err := $API.Watch(ctx, metav1.ListOptions{ResourceVersion: "0"})` + stopWatch,
		handBuilt:                  `watcher, err := c.Get()$NAMESPACED.Resource("$RESOURCE").Param("watch", "true").Watch(ctx)` + stopWatch,
		watcher:                    "watcher, err := c.Watch(ctx, &$LIST{}, client.InNamespace(ns))" + stopWatch,
	}},
	{row: row{"create", 14}, sends: list("create"), creates: true, code: code{
		typed:     result("$API.Create(ctx, $NEW, metav1.CreateOptions{})"),
		dynamic:   "$UNSTRUCTURED\n" + result("$API.Create(ctx, obj, metav1.CreateOptions{})"),
		handBuilt: request("Post()", asJSON+".Body($JSON)"),
		writer:    "return c.Create(ctx, $NEW)",
	}},
	{row: row{"create unstructured", 2}, sends: list("create"), creates: true, code: code{writer: "$UNSTRUCTURED\nreturn c.Create(ctx, obj)"}},
	{row: row{"create if not found", 4}, sends: list("get", "create"), creates: true, code: code{
		typed: `_, err := $API.Get(ctx, name, metav1.GetOptions{})
			if apierrors.IsNotFound(err) {
				_, err = $API.Create(ctx, $NEW, metav1.CreateOptions{})
			}
			return err`,
		writer: "obj := $NEW\n" + result("controllerutil.CreateOrUpdate(ctx, c, obj, func() error { return nil })"),
	}},
	{row: row{"get and update", 10}, sends: list("get", "update"), code: code{
		typed | dynamic: fetch + annotate + result("$API.Update(ctx, obj, metav1.UpdateOptions{})"),
		writer:          read + annotate + "return c.Update(ctx, obj)",
	}},
	{row: row{"CreateOrPatch", 2}, sends: list("get", "patch"), code: code{
		writer: "obj := $NAMED\n" + result("controllerutil.CreateOrPatch(ctx, c, obj, func() error {\n"+annotate+"return nil\n})"),
	}},
	{row: row{"patch", 8}, sends: list("patch"), code: code{
		typed | dynamic | metadata: result("$API.Patch(ctx, name, types.MergePatchType, $PATCH, metav1.PatchOptions{})"),
		handBuilt:                  request("Patch(types.MergePatchType)", ".Name(name).Body($PATCH)"),
		writer:                     "obj := $NAMED\nbefore := obj.DeepCopy()\n" + annotate + "return c.Patch(ctx, obj, client.MergeFrom(before))",
	}},
	{row: row{"delete", 8}, sends: list("delete"), code: code{
		typed | dynamic | metadata: "return $API.Delete(ctx, name, metav1.DeleteOptions{})",
		handBuilt:                  request(`Verb("DELETE")`, ".Name(name)"),
		writer:                     "return c.Delete(ctx, $NAMED)",
		rawHTTP:                    "return c.send(ctx, http.MethodDelete, $URL)",
	}},
	{row: row{"delete a collection", 2}, sends: list("deletecollection"), kinds: list("ConfigMap", "Secret", "Pod", "Deployment", "Widget"), code: code{
		typed | dynamic | metadata: "return $API.DeleteCollection(ctx, metav1.DeleteOptions{}, " + selected + ")",
		writer:                     `return c.DeleteAllOf(ctx, &$TYPE{}, client.InNamespace(ns), client.MatchingLabels{"instance": name})`,
	}},
	{row: row{"update status", 5}, sends: list("get", "update /status"), kinds: withStatus, code: code{
		typed | dynamic: fetch + result("$API.UpdateStatus(ctx, obj, metav1.UpdateOptions{})"),
		writer:          read + "return c.Status().Update(ctx, obj)",
	}},
	{row: row{"patch status", 3}, sends: list("patch /status"), kinds: withStatus, code: code{
		typed | dynamic: result(`$API.Patch(ctx, name, types.MergePatchType, $PATCH, metav1.PatchOptions{}, "status")`),
		handBuilt:       request("Patch(types.MergePatchType)", `.Name(name).SubResource("status").Body($PATCH)`),
		writer:          "return c.Status().Patch(ctx, $NAMED, client.RawPatch(types.MergePatchType, $PATCH))",
	}},
	{row: row{"scale", 2}, sends: list("get /scale", "update /scale"), kinds: withScale, code: code{
		typed: "scale, err := $API.GetScale(ctx, name, metav1.GetOptions{})\n$CHECK\nscale.Spec.Replicas++\n" +
			result("$API.UpdateScale(ctx, name, scale, metav1.UpdateOptions{})"),
		writer: `obj, scale := $NAMED, &autoscalingv1.Scale{}
			err := c.SubResource("scale").Get(ctx, obj, scale)
			$CHECK
			return c.SubResource("scale").Update(ctx, obj, client.WithSubResourceBody(scale))`,
	}},
	{row: row{"evict", 1}, sends: list("create /eviction"), kinds: list("Pod"), code: code{
		typed:  "return $API.EvictV1(ctx, &policyv1.Eviction{$META})",
		writer: `return c.SubResource("eviction").Create(ctx, $NAMED, &policyv1.Eviction{})`,
	}},
	{row: row{"read logs", 1}, sends: list("get /log"), kinds: list("Pod"), code: code{
		typed:     result("$API.GetLogs(name, &corev1.PodLogOptions{}).DoRaw(ctx)"),
		handBuilt: request("Get()", `.Name(name).Suffix("log")`),
	}},
	{row: row{"request a token", 1}, sends: list("create /token"), kinds: list("ServiceAccount"), code: code{
		typed:  result("$API.CreateToken(ctx, name, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})"),
		writer: `return c.SubResource("token").Create(ctx, $NAMED, &authenticationv1.TokenRequest{})`,
	}},
	{row: row{"review a token", 1}, sends: list("create"), kinds: list("TokenReview"), code: code{
		typed: result("$API.Create(ctx, &$TYPE{Spec: authenticationv1.TokenReviewSpec{Token: name}}, metav1.CreateOptions{})"),
	}},
}
