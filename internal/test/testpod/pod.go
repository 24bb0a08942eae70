package testpod

import (
	"context"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// AccountDir is where a pod finds the files of its service account.
const AccountDir = "/var/run/secrets/kubernetes.io/serviceaccount"

// Pod is a pod with one container.
type Pod struct {
	Namespace, Name, Account string
	Container                corev1.Container
	// Settings is the data of every ConfigMap that the container takes variables from.
	Settings map[string]string
	// Files are mounted beside those of the account.
	Files Files
}

// Prepare writes the pod's files below root, and returns the container's arguments and variables.
func (s *Server) Prepare(ctx context.Context, p Pod, root string) (args, env []string, err error) {
	request, err := s.Client.CoreV1().ServiceAccounts(p.Namespace).CreateToken(ctx, p.Account, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	if err != nil {
		return nil, nil, err
	}
	mounted := Files{
		AccountDir + "/token": []byte(request.Status.Token), AccountDir + "/ca.crt": s.Admin.CAData, AccountDir + "/namespace": []byte(p.Namespace),
	}
	maps.Copy(mounted, p.Files)
	address, err := url.Parse(s.Admin.Host)
	if err != nil {
		return nil, nil, err
	}
	args, env = p.commandLine()
	env = append(env, "KUBERNETES_SERVICE_HOST="+address.Hostname(), "KUBERNETES_SERVICE_PORT="+address.Port())
	return args, env, mounted.Write(root)
}

var reference = regexp.MustCompile(`\$\((\w+)\)`)

// commandLine resolves the container's variables and arguments.
func (p Pod) commandLine() (args, env []string) {
	values := map[string]string{}
	expand := func(text string) string {
		return reference.ReplaceAllStringFunc(text, func(match string) string { return values[match[2:len(match)-1]] })
	}
	for _, from := range p.Container.EnvFrom {
		for key, value := range p.Settings {
			values[from.Prefix+key] = value
		}
	}
	fields := map[string]string{"metadata.namespace": p.Namespace, "metadata.name": p.Name}
	for _, variable := range p.Container.Env {
		switch from := variable.ValueFrom; {
		case from == nil:
			values[variable.Name] = expand(variable.Value)
		case from.FieldRef != nil:
			values[variable.Name] = fields[from.FieldRef.FieldPath]
		case from.ResourceFieldRef != nil:
			limit := p.Container.Resources.Limits[corev1.ResourceName(strings.TrimPrefix(from.ResourceFieldRef.Resource, "limits."))]
			values[variable.Name] = strconv.FormatInt(limit.Value(), 10)
		default:
			values[variable.Name] = p.Settings[from.ConfigMapKeyRef.Key]
		}
	}
	for name, value := range values {
		env = append(env, name+"="+value)
	}
	args = p.Container.Args
	if len(p.Container.Command) > 0 {
		args = slices.Concat(p.Container.Command[1:], args)
	}
	args = slices.Clone(args)
	for i := range args {
		args[i] = expand(args[i])
	}
	return args, env
}

// Files maps slash-separated paths to contents.
type Files map[string][]byte

// Write writes the files below dir.
func (f Files) Write(dir string) error {
	for name, content := range f {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o600); err != nil {
			return err
		}
	}
	return nil
}
