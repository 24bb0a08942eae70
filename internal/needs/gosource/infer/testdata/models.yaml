version: 1
packages:
  unread: [lab/kube]
functions:
  - {match: [lab/kube.Variable], does: environment, with: [arg0]}
  - {match: [lab/kube.Get], requests: [{verbs: [get], group: arg0, resource: arg1, namespace: arg2, name: arg3}]}
  - {match: [lab/kube.List], requests: [{verbs: [list], group: "", resource: arg0, namespace: arg1}]}
  - {match: [lab/kube.Patch], requests: [{verbs: [patch], group: "", resource: arg0, namespace: "shop", name: "a", applies: arg1}]}
  - {match: [lab/kube.Send], requests: [{verbsOf: arg0, url: arg1}]}
