# k8s.io/apimachinery, and the code that Kubernetes' generators write for API types.
version: 1

packages:
  seeds: [k8s.io/apimachinery/pkg/runtime/schema, k8s.io/apimachinery/pkg/types]
  unread: [k8s.io/apimachinery/*, k8s.io/component-base/*, k8s.io/kube-openapi/*]
  read: ["k8s.io/apimachinery/pkg/{apis/meta/v1,runtime/schema,types,util/sets}"]
  skippedGenerators: [deepcopy-gen, controller-gen, conversion-gen, defaulter-gen, openapi-gen, prerelease-lifecycle-gen, validation-gen]
  skippedFiles: ["*swagger_doc_generated.go", "*openapi_generated.go", "zz_generated.{deepcopy,openapi,conversion,defaults}.go"]

functions:
  - match: [k8s.io/apimachinery/pkg/runtime.Scheme.AddKnownTypes]
    does: register
    with: [arg0, each(arg1)]
  - match: ["k8s.io/apimachinery/pkg/runtime.{Scheme,ObjectCreater}.New"]
    new: {of: arg0}
  - match: [k8s.io/apimachinery/pkg/runtime.*.ToUnstructured]
    new: {of: arg0, name: name(arg0), namespace: namespace(arg0)}
  - match: ["k8s.io/apimachinery/pkg/runtime.{Scheme,ObjectTyper}.ObjectKinds"]
    does: kind-of
    with: [arg0]
  - match: [k8s.io/apimachinery/pkg/runtime.DecodeInto]
    does: decode
    with: [arg1, arg2]
  - {match: [k8s.io/apimachinery/pkg/runtime.Scheme.Default], does: decode, with: [setting, arg0]}
  - {match: [k8s.io/apimachinery/pkg/fields.EscapeValue], does: pure}
  - match: [k8s.io/apimachinery/pkg/util/yaml.Unmarshal*]
    does: decode
    with: [arg0, arg1]
  - {match: [k8s.io/apimachinery/pkg/api/errors.Is*, "k8s.io/apimachinery/pkg/util/version.*"], does: pure}
  - {match: [k8s.io/apimachinery/pkg/api/meta.IsNoMatchError], returns: discovered}
  - {match: ["k8s.io/{apimachinery/pkg/api/meta,client-go/restmapper}.*.{KindFor,KindsFor,ResourceFor,ResourcesFor,RESTMappings}"], discovers: true}
  - {match: ["k8s.io/apimachinery/pkg/apis/meta/v1*.{Unstructured,Object}.Get{Annotations,Labels}"], returns: field}
  - {match: ["k8s.io/apimachinery/*.DeepEqual"], does: compare}
  - match: [k8s.io/apimachinery/pkg/runtime.Scheme.Recognizes, "k8s.io/apimachinery/pkg/{api/equality,conversion,util/validation*,util/diff,util/dump}.*",
            k8s.io/apimachinery/third_party/*, k8s.io/apimachinery/pkg/api/meta.*StatusCondition*, k8s.io/apimachinery/pkg/api/errors.*,
            k8s.io/apimachinery/pkg/apis/meta/v1.AddToGroupVersion, k8s.io/apimachinery/pkg/runtime*.Encode*]
    does: nothing

  # A copy has the kind and the identity of its original.
  - match: ["*.DeepCopy", "*.DeepCopyObject"]
    unread: true
    does: copy
    with: [recv]
  - {match: [k8s.io/apimachinery/pkg/apis/meta/v1.ObjectMeta.DeepCopyInto], does: copy-into, with: [recv, arg0]}
  - match: [k8s.io/apimachinery/pkg/api/meta.Accessor]
    returns: arg0

  - match: ["k8s.io/apimachinery/pkg/*.{TypeMeta,Object,Unstructured,UnstructuredList}.GetObjectKind"]
    new: {of: outer(recv)}
  - match: [k8s.io/apimachinery/pkg/runtime/schema.ObjectKind.GroupVersionKind]
    does: kind-of
    with: [recv.of]
  - match: [k8s.io/apimachinery/pkg/runtime/schema.ObjectKind.SetGroupVersionKind]
    sets: {recv.of.of: arg0}
  - match: ["k8s.io/apimachinery/pkg/apis/meta/v1*.{TypeMeta,Unstructured,UnstructuredList}.GroupVersionKind"]
    does: kind-of
    with: [outer(recv)]
  - match: ["k8s.io/apimachinery/pkg/apis/meta/v1*.{TypeMeta,Unstructured,UnstructuredList}.SetGroupVersionKind"]
    sets: {outer(recv).of: arg0}
  - {match: [k8s.io/apimachinery/pkg/apis/meta/v1/unstructured.*.SetAPIVersion], sets: {recv.apiVersion: arg0}}
  - {match: [k8s.io/apimachinery/pkg/apis/meta/v1/unstructured.*.SetKind], sets: {recv.kind: arg0}}
  - {match: [k8s.io/apimachinery/pkg/apis/meta/v1/unstructured.*.SetUnstructuredContent], sets: {recv.content: arg0}}
  - {match: ["k8s.io/apimachinery/pkg/apis/meta/v1*.{Unstructured,Object}.SetName"], sets: {recv.name: arg0}}
  - {match: ["k8s.io/apimachinery/pkg/apis/meta/v1*.{Unstructured,Object}.SetNamespace"], sets: {recv.namespace: arg0}}
  - {match: ["k8s.io/apimachinery/pkg/apis/meta/v1*.{Unstructured,Object}.GetName"], returns: name(recv)}
  - {match: ["k8s.io/apimachinery/pkg/apis/meta/v1*.{Unstructured,Object}.GetNamespace"], returns: namespace(recv)}
  - {match: ["k8s.io/apimachinery/pkg/apis/meta/v1*.{Unstructured,Object}.SetOwnerReferences"], does: sets-owner, with: [recv]}
  - match: [k8s.io/apimachinery/pkg/apis/meta/v1/unstructured.SetNested*]
    does: set-nested
    with: [arg2]
  - match: ["k8s.io/apimachinery/pkg/apis/meta/v1/unstructured.{*.Get*,*.Set*,*Nested*}"]
    does: nothing

  # A field selector is known by its text.
  - {match: [k8s.io/apimachinery/pkg/fields.OneTermEqualSelector], returns: arg0 + "=" + arg1}
  - {match: [k8s.io/apimachinery/pkg/fields.ParseSelector*], returns: arg0}
  - {match: [k8s.io/apimachinery/pkg/fields.Selector.String], returns: recv}

  - match: ["k8s.io/{apimachinery/pkg/api/meta,client-go/restmapper}.*.RESTMapping"]
    new: {result.Resource.of: arg0, result.GroupVersionKind.of: arg0}
    discovers: true
  - match: [k8s.io/apimachinery/pkg/api/meta.UnsafeGuessKindToResource]
    does: kind-of
    with: [arg0]

  - match: [k8s.io/apimachinery/pkg/apis/meta/v1.NewControllerRef]
    requests:
      - {verbs: [update], object: outer(arg0), subresource: "finalizers", namespace: namespace(object), mapped: true, reason: blocking owner reference,
         when: {kind: admission-plugin, name: OwnerReferencesPermissionEnforcement}}
