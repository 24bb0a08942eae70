package reach_test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"leastwise/internal/load/cluster"
	"leastwise/internal/reach"
	"leastwise/internal/test/testcluster"
	"leastwise/internal/test/testenv"
)

// realController is a program in LEASTWISE_OPERATORS.
type realController struct {
	binary string
	// definitions is a pattern for its CRDs in LEASTWISE_SOURCES.
	definitions string
	// image is that of its Deployment, by which Leastwise must recognise it.
	image string
	// args keep it on loopback. {port} is a free port, and {folder} an empty folder.
	args []string
}

// setup is what differs between the world in which a route works and the one in which it is blocked.
type setup struct {
	manifests string
	// args are for the first controller.
	args []string
}

// trial takes a route with the real controllers.
type trial struct {
	name        string
	controllers []realController
	// rules are the controllers' own. Without any, they are cluster-admin.
	rules          []string
	both           string
	works, blocked setup
	// take starts as the actor. Once the controller has done its part, it ends with the best credential that it has.
	take step
}

// TestRealControllersAgree requires that Leastwise, reading the live cluster, finds a path exactly where
// the actor can really become cluster-admin. The server has no kubelet, so a step that waits for a pod
// then requests the token that the pod would get.
func TestRealControllersAgree(t *testing.T) {
	for _, trial := range trials {
		t.Run(trial.name+"/works", func(t *testing.T) { trial.run(t, trial.works, true) })
		t.Run(trial.name+"/blocked", func(t *testing.T) { trial.run(t, trial.blocked, false) })
	}
}

func (tr trial) run(t *testing.T, world setup, works bool) {
	var definitions string
	for _, c := range tr.controllers {
		testenv.Operator(t, c.binary)
		files, _ := filepath.Glob(filepath.Join(testenv.Source(t, filepath.Dir(c.definitions)), filepath.Base(c.definitions)))
		for _, file := range files {
			definitions += readFile(t, file)
		}
	}
	s := newSession(t, testcluster.Start(t, testcluster.Options{ControllerManager: true}), pair{}, 0, true)
	s.cluster.Apply(t, definitions)
	s.cluster.Apply(t, s.expand(base+tr.install(world)+tr.both+world.manifests))
	predicted := s.leastwiseFindsAPath()

	for i, c := range tr.controllers {
		if i == 0 {
			c.args = slices.Concat(c.args, world.args)
		}
		s.start(c)
	}
	s.config = s.cluster.Admin
	if err := mint("app$", "actor")(s); err != nil {
		t.Fatal(err)
	}
	s.actorToken = s.config.BearerToken
	if err := tr.take(s); err != nil {
		t.Fatalf("the controller did not get to the object: %v", err)
	}
	err := eventuallyIf(works, beAdmin)(s)
	if (err == nil) != works || err != nil && !errors.Is(err, errRefused) || predicted != works {
		t.Errorf("Leastwise finds a path: %t; becoming cluster-admin gave: %v", predicted, err)
	}
}

func eventuallyIf(works bool, next step) step {
	return func(s *session) error {
		s.works = works
		return eventually(next)(s)
	}
}

func (tr trial) install(world setup) string {
	const controllerAccount = "sa:system$/controller"
	manifests := namespace("system$", "restricted") + account("system$/controller", "")
	if tr.rules == nil {
		manifests += bind(controllerAccount, "", "ClusterRole", "cluster-admin")
	} else {
		manifests += grant(controllerAccount, "", tr.rules...)
	}
	args := fmt.Sprintf(`["%s"]`, strings.Join(world.args, `", "`))
	return manifests + workload("Deployment", "system$/controller",
		fmt.Sprintf(`{serviceAccountName: controller, containers: [{name: main, image: %q, args: %s}]}`, tr.controllers[0].image, args))
}

func (s *session) leastwiseFindsAPath() bool {
	objects, err := cluster.Load(s.t.Context(), s.cluster.Admin, cluster.Options{})
	if err != nil {
		s.t.Fatal(err)
	}
	path, found := reach.New(server{}.authorizer(objects), reach.Options{}).Path(mustParse(s.expand(actor)), reach.ClusterAdmin)
	s.t.Log(sentences(path.Steps))
	return found
}

// start runs a controller as its service account, with nothing of the test's environment.
func (s *session) start(c realController) {
	t := s.t
	ports, err := testcluster.FreePorts(1)
	if err != nil {
		t.Fatal(err)
	}
	kubeconfig := s.cluster.Kubeconfig(t, &clientcmdapi.AuthInfo{Token: s.cluster.Token(t, s.expand("system$"), "controller")})
	command := []string{"-i", "KUBECONFIG=" + kubeconfig, "HOME=" + t.TempDir(), s.expand("RUNTIME_NAMESPACE=system$"), testenv.Operator(t, c.binary)}
	values := strings.NewReplacer("{port}", ports[0], "{folder}", t.TempDir(), "{kubeconfig}", kubeconfig)
	for _, arg := range c.args {
		command = append(command, values.Replace(s.expand(arg)))
	}
	if err := s.cluster.Run(c.binary, "env", command...); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if output, err := os.ReadFile(s.cluster.Log(c.binary)); err == nil && t.Failed() {
			t.Logf("the output of %s ends with:\n%s", c.binary, output[max(0, len(output)-4000):])
		}
	})
}

// await returns an object or a list, as the administrator sees it, once it has a text.
func (s *session) await(path, text string) (reply string, err error) {
	err = eventually(func(s *session) (err error) {
		if reply, err = s.callAs(s.cluster.Admin, http.MethodGet, path, "", ""); err == nil && !strings.Contains(reply, s.expand(text)) {
			err = fmt.Errorf("%s does not have %s: %s", path, text, reply)
		}
		return err
	})(s)
	return reply, err
}

func awaits(path, text string) step {
	return func(s *session) error {
		_, err := s.await(path, text)
		return err
	}
}

// asAdministrator takes a step with the administrator's credential, and keeps the one in use.
func asAdministrator(next step) step {
	return func(s *session) error {
		inUse := s.config
		defer func() { s.config = inUse }()
		s.config = s.cluster.Admin
		return next(s)
	}
}

// becomePod takes the token that a kubelet would give to the pod, in a namespace, that runs the actor's image.
func becomePod(namespace string) step {
	return func(s *session) error {
		reply, err := s.await("/api/v1/namespaces/"+namespace+"/pods", actorsImage)
		if err != nil {
			return err
		}
		s.config = s.cluster.Admin
		return mint(namespace, field(reply, "serviceAccountName"))(s)
	}
}
