package identity

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"

	clientexec "k8s.io/client-go/plugin/pkg/client/auth/exec"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/yaml"

	"leastwise/internal/diag"
	"leastwise/internal/load"
	"leastwise/internal/textfile"
)

// preference is the part of a kuberc file that says which exec plugins may run.
type preference struct {
	APIVersion string                  `json:"apiVersion"`
	Kind       string                  `json:"kind"`
	Policy     clientcmdapi.PolicyType `json:"credentialPluginPolicy"`
	// Name is what Kubernetes 1.35 called Command.
	Allowlist []struct{ Command, Name string } `json:"credentialPluginAllowlist"`
}

// kubercFile returns the file that kubectl would read, or "".
func kubercFile(flag string, getenv func(string) string) (path string, isNamed bool) {
	named, home := getenv("KUBERC"), homeFolder(getenv)
	switch {
	case flag != "":
		return flag, true
	case named == "off", getenv("KUBECTL_KUBERC") == "false", named == "" && home == "":
		return "", false
	default:
		return cmp.Or(named, filepath.Join(home, clientcmd.RecommendedHomeDir, "kuberc")), named != ""
	}
}

// checkPluginPolicy returns why a plugin must not run, or nil. Where kubectl would warn of a policy that it
// cannot read, and then run every plugin, this runs none.
func checkPluginPolicy(command, flag string, getenv func(string) string) error {
	path, isNamed := kubercFile(flag, getenv)
	saved, err := os.ReadFile(path)
	if path == "" || !isNamed && errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return textfile.ReadError(path, err)
	}
	stream := load.Stream{Text: saved}
	text, _ := stream.Decoded()
	policy, err := parsePolicy(text)
	switch at := (diag.Position{File: path}); {
	case err != nil:
		return diag.Errorf(at, "the credential plugin policy is not valid: %w", err)
	case policy.PolicyType == clientcmdapi.PluginPolicyDenyAll:
		return diag.Errorf(at, "credentialPluginPolicy is DenyAll")
	case policy.PolicyType == clientcmdapi.PluginPolicyAllowlist && !isListed(command, policy.Allowlist):
		return diag.Errorf(at, "credentialPluginAllowlist does not have this plugin")
	default:
		return nil
	}
}

var (
	documentSeparator = regexp.MustCompile(`(?m)^---.*`)
	policyField       = regexp.MustCompile(`(?m)^[^#\n]*credentialPlugin`)
)

// parsePolicy takes the first document of a version that has a policy.
func parsePolicy(text []byte) (policy clientcmdapi.PluginPolicy, err error) {
	for _, document := range documentSeparator.Split(string(text), -1) {
		var p preference
		if yaml.Unmarshal([]byte(document), &p) != nil || p.Kind != "Preference" || p.APIVersion != "kubectl.config.k8s.io/v1beta1" {
			continue
		}
		if policy.PolicyType = p.Policy; p.Allowlist != nil {
			policy.Allowlist = []clientcmdapi.AllowlistEntry{}
		}
		for _, entry := range p.Allowlist {
			if entry.Command != "" && entry.Name != "" && entry.Command != entry.Name {
				return policy, errors.New("an entry has both a command and another name")
			}
			policy.Allowlist = append(policy.Allowlist, clientcmdapi.AllowlistEntry{Command: cmp.Or(entry.Command, entry.Name)})
		}
		if err := clientexec.ValidatePluginPolicy(policy); err != nil {
			return policy, errors.New(oneLine(err))
		}
		return policy, nil
	}
	if policyField.Match(text) {
		return policy, errors.New("it must be in a well-formed Preference of kubectl.config.k8s.io/v1beta1")
	}
	return policy, nil
}

// isListed follows client-go: an entry is the command as it is written, or leads to the same path.
func isListed(command string, allowlist []clientcmdapi.AllowlistEntry) bool {
	path, notFound := exec.LookPath(command)
	return slices.ContainsFunc(allowlist, func(entry clientcmdapi.AllowlistEntry) bool {
		listed, err := exec.LookPath(entry.Command)
		return entry.Command == command || notFound == nil && err == nil && listed == path
	})
}
