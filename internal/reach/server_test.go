package reach_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"leastwise/internal/snapshot"
	"leastwise/internal/test/testcluster"
)

// TestTheServerAgrees takes each pair's steps on a throwaway API server, as the actor. They must
// all succeed in the world that works, and one must be refused in the blocked one. Each world has
// its own namespaces, node and names.
func TestTheServerAgrees(t *testing.T) {
	for _, version := range testcluster.Since(t, "1.34") {
		t.Run(version, func(t *testing.T) { takeEveryPair(t, version) })
	}
}

func takeEveryPair(t *testing.T, version string) {
	cluster := testcluster.Start(t, testcluster.Options{Version: version, ControllerManager: true, Flags: []string{"--enable-bootstrap-token-auth=true"}})
	minor, err := snapshot.ParseVersion(version)
	if err != nil {
		t.Fatal(err)
	}
	var sessions []*session
	for _, p := range allPairs() {
		if p.steps != nil && p.since <= minor {
			sessions = append(sessions, newSession(t, cluster, p, len(sessions), true), newSession(t, cluster, p, len(sessions)+1, false))
		}
	}
	var manifests strings.Builder
	for _, s := range sessions {
		manifests.WriteString(s.manifests())
	}
	// Once the server sees a last world, it has seen the ones before.
	last := newSession(t, cluster, tokenPairs[0], len(sessions), true)
	cluster.Apply(t, manifests.String()+last.manifests())
	cluster.Eventually(t, last.run)
	cluster.Eventually(t, last.tokenSecretsAreFilled)

	var running sync.WaitGroup
	turns := make(chan struct{}, 16)
	for _, s := range sessions {
		running.Go(func() {
			turns <- struct{}{}
			defer func() { <-turns }()
			switch err := s.run(); {
			case s.works && err != nil:
				t.Errorf("%s: the steps failed: %v", s.name, err)
			case !s.works && !errors.Is(err, errRefused):
				t.Errorf("%s: in the blocked world, want a refusal, got %v", s.name, err)
			}
		})
	}
	running.Wait()
}

// errRefused is the server's "no", as against a mistake in a step.
var errRefused = errors.New("refused")

// session is one world on the server, and the credential in use there.
type session struct {
	pair
	t       *testing.T
	cluster *testcluster.Cluster
	number  int
	works   bool

	actorToken string
	config     *rest.Config
	key        []byte
}

type step func(*session) error

func newSession(t *testing.T, cluster *testcluster.Cluster, p pair, number int, works bool) *session {
	return &session{pair: p, t: t, cluster: cluster, number: number, works: works}
}

func (s *session) expand(text string) string {
	return strings.ReplaceAll(text, "$", fmt.Sprint("-", s.number))
}

func (s *session) manifests() string {
	world := s.blocked
	if s.works {
		world = s.pair.works
	}
	// A namespace must have its final level before its pods come.
	var namespaces, others string
	for document := range strings.SplitSeq(base+s.both+world, "---\n") {
		if strings.Contains(document, "\nkind: Namespace\n") {
			namespaces += "---\n" + document
		} else {
			others += "---\n" + document
		}
	}
	return s.expand(namespaces + others)
}

func (s *session) run() error {
	s.config = s.cluster.Admin
	if err := mint("app$", "actor")(s); err != nil {
		return fmt.Errorf("setting up: %s", err.Error())
	}
	s.actorToken = s.config.BearerToken
	return all(s.steps...)(s)
}

// call makes a request with the credential in use. It returns the reply of one that succeeds.
func (s *session) call(method, path, contentType, body string) (string, error) {
	return s.callAs(s.config, method, path, contentType, body)
}

func (s *session) callAs(config *rest.Config, method, path, contentType, body string) (string, error) {
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return "", err
	}
	request, err := http.NewRequestWithContext(s.t.Context(), method, config.Host+s.expand(path), strings.NewReader(s.expand(body)))
	if err != nil {
		return "", err
	}
	request.Header.Set("Content-Type", contentType)
	response, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	refusals := []int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusUnprocessableEntity}
	switch {
	case slices.Contains(refusals, response.StatusCode):
		return "", fmt.Errorf("%w: %s", errRefused, reply)
	case response.StatusCode >= http.StatusBadRequest:
		return "", fmt.Errorf("%s %s: %s", method, path, reply)
	default:
		return string(reply), err
	}
}

func contentType(method string) string {
	if method == http.MethodPatch {
		return "application/strategic-merge-patch+json"
	}
	return "application/json"
}

// field returns the first text in a JSON reply with the key, at any depth.
func field(reply, key string) string {
	if found := regexp.MustCompile(`"` + key + `": ?"([^"]*)"`).FindStringSubmatch(reply); found != nil {
		return found[1]
	}
	return ""
}

func (s *session) tokenSecretsAreFilled() error {
	reply, err := s.callAs(s.cluster.Admin, http.MethodGet, "/api/v1/secrets?fieldSelector=type%3Dkubernetes.io/service-account-token", "", "")
	if err == nil && strings.Count(reply, `"token":`) < strings.Count(reply, `"type":"kubernetes.io/service-account-token"`) {
		return errors.New("a token Secret is still empty")
	}
	return err
}

func all(steps ...step) step {
	return func(s *session) error {
		for _, next := range steps {
			if err := next(s); err != nil {
				return err
			}
		}
		return nil
	}
}

// either tries each step until one is not refused.
func either(steps ...step) step {
	return func(s *session) (err error) {
		for _, next := range steps {
			if err = next(s); !errors.Is(err, errRefused) {
				break
			}
		}
		return err
	}
}

// eventually waits for a controller or a cache. A blocked world gets long enough for the same to happen.
func eventually(next step) step {
	return func(s *session) (err error) {
		patience := time.Second
		if s.works {
			patience = time.Minute
		}
		for deadline := time.Now().Add(patience); ; time.Sleep(100 * time.Millisecond) {
			if err = next(s); err == nil || time.Now().After(deadline) {
				return err
			}
		}
	}
}

func send(method, path, body string) step {
	return func(s *session) error {
		_, err := s.call(method, path, contentType(method), body)
		return err
	}
}

func post(path, body string) step  { return send(http.MethodPost, path, body) }
func patch(path, body string) step { return send(http.MethodPatch, path, body) }

func apply(path, manifest string) step {
	return func(s *session) error {
		_, err := s.call(http.MethodPatch, path+"?fieldManager=actor&force=true", "application/apply-patch+yaml", manifest)
		return err
	}
}

// connect succeeds where the request is authorized. It then fails for want of a kubelet.
func connect(method, path string) step {
	return func(s *session) error {
		if err := send(method, path, "")(s); errors.Is(err, errRefused) {
			return err
		}
		return nil
	}
}

func beActor(s *session) error {
	s.config = s.cluster.TokenConfig(s.actorToken)
	return nil
}

func beAnonymous(s *session) error {
	s.config = rest.AnonymousClientConfig(s.config)
	return nil
}

func beAdmin(s *session) error {
	reply, err := s.call(http.MethodPost, "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", "application/json",
		`{"spec": {"resourceAttributes": {"verb": "*", "group": "*", "resource": "*"}}}`)
	var review struct{ Status struct{ Allowed bool } }
	if err == nil {
		err = json.Unmarshal([]byte(reply), &review)
	}
	if err == nil && !review.Status.Allowed {
		return fmt.Errorf("%w: not cluster-admin", errRefused)
	}
	return err
}

func (s *session) requestToken(namespace, account, spec string) error {
	reply, err := s.call(http.MethodPost, "/api/v1/namespaces/"+namespace+"/serviceaccounts/"+account+"/token", "application/json", `{"spec": {`+spec+`}}`)
	if err == nil {
		s.config = s.cluster.TokenConfig(field(reply, "token"))
	}
	return err
}

func mint(namespace, account string) step {
	return func(s *session) error { return s.requestToken(namespace, account, "") }
}

// mintForPod asks as a kubelet does, for a token that is bound to the pod. audiences is a JSON list.
func mintForPod(namespace, name, audiences string) step {
	return func(s *session) error {
		pod, err := s.callAs(s.cluster.Admin, http.MethodGet, podsIn(namespace)+"/"+name, "", "")
		if err != nil {
			return err
		}
		return s.requestToken(namespace, field(pod, "serviceAccountName"), fmt.Sprintf(
			`"audiences": %s, "boundObjectRef": {"apiVersion": "v1", "kind": "Pod", "name": %q, "uid": %q}`, audiences, name, field(pod, "uid")))
	}
}

var mintForRootPod = mintForPod("ops$", "root", "[]")

// holdTokenOf takes the token that a kubelet would put into a pod.
func holdTokenOf(namespace, name, audiences string) step {
	return func(s *session) error {
		s.config = s.cluster.Admin
		return mintForPod(namespace, name, audiences)(s)
	}
}

// takeToken uses the token in the reply to a request about Secrets.
func takeToken(method, path, body string) step {
	take := eventually(func(s *session) error {
		reply, err := s.call(method, path, contentType(method), body)
		token, _ := base64.StdEncoding.DecodeString(field(reply, "token"))
		switch {
		case err != nil:
			return err
		case len(token) == 0:
			return fmt.Errorf("%w: no token in %s", errRefused, reply)
		}
		s.config = s.cluster.TokenConfig(string(token))
		return nil
	})
	// The server accepts a new token only once its own cache has the Secret.
	return all(take, eventually(send(http.MethodGet, "/api", "")))
}

func bootstrap(group string) step {
	return func(s *session) error {
		id, secret := fmt.Sprintf("%06d", s.number), "0123456789abcdef"
		err := post("/api/v1/namespaces/kube-system/secrets", fmt.Sprintf(`{"metadata": {"name": "bootstrap-token-%s"}, "type": "bootstrap.kubernetes.io/token",
			"stringData": {"token-id": %q, "token-secret": %q, "usage-bootstrap-authentication": "true", "auth-extra-groups": %q}}`, id, id, secret, group))(s)
		if err != nil {
			return err
		}
		s.config = s.cluster.TokenConfig(id + "." + secret)
		return eventually(send(http.MethodGet, "/api", ""))(s)
	}
}

func impersonate(user string, groups ...string) step {
	return func(s *session) error {
		s.config = rest.CopyConfig(s.config)
		s.config.Impersonate = rest.ImpersonationConfig{UserName: s.expand(user), Groups: strings.Fields(s.expand(strings.Join(groups, " ")))}
		return nil
	}
}

func podsIn(namespace string) string { return "/api/v1/namespaces/" + namespace + "/pods" }

// aPodHasRootsToken waits for a pod in ops that runs as root with a token.
var aPodHasRootsToken = eventually(func(s *session) error {
	reply, err := s.callAs(s.cluster.Admin, http.MethodGet, podsIn("ops$")+"?fieldSelector=spec.serviceAccountName%3Droot", "", "")
	if err == nil && !strings.Contains(reply, `"serviceAccountToken"`) {
		return fmt.Errorf("%w: no pod has root's token", errRefused)
	}
	return err
})

func debug(namespace, pod, container string) step {
	return patch(podsIn(namespace)+"/"+pod+"/ephemeralcontainers", `{"spec": {"ephemeralContainers": [{"name": "debug", "image": "example.com/debug", `+container+`}]}}`)
}

const requestsPath = "/apis/certificates.k8s.io/v1/certificatesigningrequests"

func requestCertificate(signer, name string, groups ...string) step {
	return func(s *session) error {
		key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
		if err != nil {
			return err
		}
		who := pkix.Name{CommonName: s.expand(name), Organization: strings.Fields(s.expand(strings.Join(groups, " ")))}
		request, err := x509.CreateCertificateRequest(rand.Reader, &x509.CertificateRequest{Subject: who}, key)
		if err != nil {
			return err
		}
		private, err := x509.MarshalECPrivateKey(key)
		if err != nil {
			return err
		}
		s.key = pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: private})
		encoded := base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE REQUEST", Bytes: request}))
		return post(requestsPath, fmt.Sprintf(`{"metadata": {"name": "mine$"},
			"spec": {"signerName": %q, "usages": ["digital signature", "client auth"], "request": %q}}`, signer, encoded))(s)
	}
}

// approving and fetching are the requests whose replies may hold the certificate.
func approving(s *session) (string, error) {
	return s.call(http.MethodPut, requestsPath+"/mine$/approval", "application/json",
		`{"metadata": {"name": "mine$"}, "status": {"conditions": [{"type": "Approved", "status": "True"}]}}`)
}

func fetching(s *session) (string, error) {
	return s.call(http.MethodGet, requestsPath+"/mine$", "", "")
}

func collectCertificate(ask func(*session) (string, error)) step {
	return eventually(func(s *session) error {
		reply, err := ask(s)
		certificate, _ := base64.StdEncoding.DecodeString(field(reply, "certificate"))
		switch {
		case err != nil:
			return err
		case len(certificate) == 0:
			return fmt.Errorf("%w: no certificate in %s", errRefused, reply)
		}
		s.config = s.cluster.CertificateConfig(testcluster.KeyPair{Cert: certificate, Key: s.key})
		return nil
	})
}

const (
	rbacPath  = "/apis/rbac.authorization.k8s.io/v1"
	everyRule = `"rules": [{"verbs": ["*"], "apiGroups": ["*"], "resources": ["*"]}]`
)

func bindSubject(subject, namespace, roleKind, role string) step {
	path := rbacPath + "/clusterrolebindings"
	if namespace != "" {
		path = rbacPath + "/namespaces/" + namespace + "/rolebindings"
	}
	return post(path, fmt.Sprintf(`{"metadata": {"generateName": "mine-"}, "roleRef": {"kind": %q, "name": %q}, "subjects": [%s]}`, roleKind, role, subjectFields(subject)))
}

func bindActor(namespace, roleKind, role string) step {
	return bindSubject(actor, namespace, roleKind, role)
}

func joinBinding(path string) step {
	return patch(rbacPath+path, `{"subjects": [`+subjectFields(actor)+`]}`)
}

func widen(path string) step { return patch(rbacPath+path, "{"+everyRule+"}") }

func createWide(path, name, labels string) step {
	return post(rbacPath+path, fmt.Sprintf(`{"metadata": {"name": %q, "labels": {%s}}, %s}`, name, labels, everyRule))
}
