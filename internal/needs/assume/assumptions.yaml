# id:       what --assume takes. It never changes.
# text:     one plain sentence.
# standing: it holds without a flag. There are at most five of these.
# sample:   a program in internal/needs/gosource/testdata/faults for which it is false.

- id: this-source
  standing: true
  text: The given source is what runs, and its libraries behave as their models say.

- id: plain-image
  standing: true
  text: The image and admission add no flag or variable, no flag takes the next flag as its value, and the program parses each flag before it uses it.

- id: only-user
  standing: true
  text: Nothing else uses the service account, except workloads in the input, and pods to which the code gives its name from a constant, a flag or a variable.

- id: plain-libraries
  standing: true
  text: Code that uses no Kubernetes client sends no request to the API server, unless that code or the workload names the token file.

- id: fixed-kinds
  standing: true
  text: Build flags change nothing in a library, and no API group, kind or resource name.

- id: child-processes
  text: The other programs that this program or its script starts send no request to the API server as its account.
  sample: programs/exec-other-tool

- id: config-file
  text: Each namespace that the program takes from a configuration file is the workload's own, and each kind is a custom resource.
  sample: programs/config-file-namespaces

- id: custom-kinds
  text: A kind that is known only at run time is a custom resource, and not a kind that is built into Kubernetes.
  sample: programs/kind-from-object

- id: default-build
  text: The program is built with no other build tags than Leastwise was given, and -ldflags changes no variable that decides a request.
  sample: programs/ldflags-var

- id: old-needs
  text: These saved needs are complete, although an older analysis that could miss requests wrote them.

- id: other-cluster
  text: A kubeconfig that the program reads or builds itself is for another cluster or another identity.
  sample: programs/kubeconfig-from-secret

- id: own-namespace
  text: A flag or variable whose value the input does not show names the account's own namespace.
  sample: programs/flag-from-secret

- id: token-use
  text: The program sends its token only to other servers, and never to the API server without a Kubernetes client.
  sample: programs/raw-http-token

- id: watched-namespaces
  text: The objects and keys that libraries give to the program are from the namespaces that it watches.
  sample: programs/two-factories

- id: written-roles
  text: The roles that the program writes or binds grant only the rules that are written in its code.
  sample: programs/copy-pod-sa-rbac
