package identity

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	authenticationv1 "k8s.io/api/authentication/v1"
	authenticationv1beta1 "k8s.io/api/authentication/v1beta1"
	certificatesv1 "k8s.io/api/certificates/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"

	"leastwise/internal/rbac"
)

// observedUser is who the server took a request to be from. A refusal gives no groups.
type observedUser struct {
	rbac.User
	method string
}

func (s observedUser) anonymous() bool { return s.Name == rbac.UserAnonymous }

// HasFlagCredential reports whether a flag gives something that the server might ignore.
func (c *Connection) HasFlagCredential() bool {
	return len(c.Predict().IgnoredFlags()) > 0 || slices.ContainsFunc(c.credentials, func(credential Credential) bool { return credential.ByFlag })
}

// Observe asks the server who the connection is. Where several credentials compete, it presents
// each alone to learn which the server accepts. It never sends one that kubectl would keep back,
// unless a flag gave it.
func (c *Connection) Observe(ctx context.Context) (*Identity, error) {
	seen, err := ask(ctx, c.Config)
	if err != nil {
		return nil, c.Explain(err)
	}
	credentials := slices.Clone(c.credentials)
	sent := 0
	for _, credential := range credentials {
		if credential.unsent == "" {
			sent++
		}
	}
	for i := range credentials {
		switch credential := &credentials[i]; {
		case credential.unsent == "" && sent == 1 && c.Config.Impersonate.UserName == "":
			credential.learn(seen)
		case credential.unsent == "" || credential.ByFlag && c.usesTLS():
			c.probe(ctx, credential)
		}
	}
	id := c.decide(credentials)
	if observed := rbac.FromUsername(seen.Name); observed != id.Subject || len(seen.Groups) > 0 {
		id.Subject, id.Groups, id.GroupsKnown = observed, seen.Groups, len(seen.Groups) > 0
	}
	if !id.GroupsKnown {
		id.Groups, id.GroupsKnown = id.Subject.User().Groups, seen.anonymous() || id.Subject.Kind == rbac.KindServiceAccount
	}
	if id.Credential.Kind == None && !seen.anonymous() {
		id.Notes = append(id.Notes, "none of your credentials is used, so a proxy in front of the server must be adding a credential")
	}
	id.Method = seen.method
	return id, ctx.Err()
}

// probe presents one credential alone. If the server gives no verdict, the prediction stands.
func (c *Connection) probe(ctx context.Context, credential *Credential) {
	switch seen, err := ask(ctx, c.alone(*credential)); {
	case err == nil:
		credential.learn(seen)
	case apierrors.IsUnauthorized(err):
		credential.refused = cmp.Or(credential.refused, "the server does not accept it")
	}
}

// learn replaces what was predicted of a credential with what the server made of it alone.
func (c *Credential) learn(seen observedUser) {
	if seen.anonymous() {
		c.refused = cmp.Or(c.refused, "the server does not read it; a proxy in front of the server might terminate TLS")
		return
	}
	if subject := rbac.FromUsername(seen.Name); subject != c.Subject || len(seen.Groups) > 0 {
		c.Subject, c.groups = subject, seen.Groups
	}
	c.refused = ""
}

// refusedUser finds the user's name in a 403.
var refusedUser = regexp.MustCompile(`User ("(?:[^"\\]|\\.)+") cannot create `)

// ErrNoIdentity means that the server answers, but not with who the client is.
var ErrNoIdentity = errors.New("the server does not say who you are")

// ask tries SelfSubjectReview (v1 since 1.28, beta in 1.27), and then what older servers offer.
func ask(ctx context.Context, config *rest.Config) (seen observedUser, err error) {
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		return seen, err
	}
	for _, way := range []func(context.Context, kubernetes.Interface) (observedUser, error){byReview, byBetaReview, byDryRun} {
		if seen, err = way(ctx, client); !apierrors.IsNotFound(err) {
			break
		}
	}
	var status apierrors.APIStatus
	if !errors.As(err, &status) || apierrors.IsUnauthorized(err) || refusesImpersonation(err) {
		return seen, err
	}
	match := refusedUser.FindStringSubmatch(err.Error())
	if match == nil {
		return seen, fmt.Errorf("%w: %w", ErrNoIdentity, err)
	}
	name, err := strconv.Unquote(match[1])
	return observedUser{User: rbac.User{Name: name}, method: "the name in a refusal by the server"}, err
}

func reviewed(user authenticationv1.UserInfo) observedUser {
	return observedUser{User: rbac.User{Name: user.Username, Groups: user.Groups}, method: "SelfSubjectReview"}
}

func byReview(ctx context.Context, client kubernetes.Interface) (observedUser, error) {
	review, err := client.AuthenticationV1().SelfSubjectReviews().Create(ctx, &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{})
	if err != nil {
		return observedUser{}, err
	}
	return reviewed(review.Status.UserInfo), nil
}

func byBetaReview(ctx context.Context, client kubernetes.Interface) (observedUser, error) {
	review, err := client.AuthenticationV1beta1().SelfSubjectReviews().Create(ctx, &authenticationv1beta1.SelfSubjectReview{}, metav1.CreateOptions{})
	if err != nil {
		return observedUser{}, err
	}
	return reviewed(review.Status.UserInfo), nil
}

// byDryRun relies on the server writing the caller into a new CertificateSigningRequest. Nothing is
// stored, and the request names a signer that does not exist.
func byDryRun(ctx context.Context, client kubernetes.Interface) (observedUser, error) {
	_, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		return observedUser{}, err
	}
	request, err := cert.MakeCSR(key, &pkix.Name{CommonName: "leastwise-whoami"}, nil, nil)
	if err != nil {
		return observedUser{}, err
	}
	created, err := client.CertificatesV1().CertificateSigningRequests().Create(ctx, &certificatesv1.CertificateSigningRequest{
		ObjectMeta: metav1.ObjectMeta{GenerateName: "leastwise-whoami-"},
		Spec: certificatesv1.CertificateSigningRequestSpec{
			Request: request, SignerName: "leastwise.invalid/whoami", Usages: []certificatesv1.KeyUsage{certificatesv1.UsageClientAuth},
		},
	}, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	if err != nil {
		return observedUser{}, err
	}
	return observedUser{User: rbac.User{Name: created.Spec.Username, Groups: created.Spec.Groups}, method: "a dry-run CertificateSigningRequest"}, nil
}
