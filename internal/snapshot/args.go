package snapshot

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// valuedFlag matches the names of the flags whose values an analysis reads.
	valuedFlag = regexp.MustCompile(`^(feature-gates?|default-service-account|job-cluster-role|configmap|unsafe-allow-generic-targets|custom-apply-stage-kinds|api-audiences|service-account-issuer|[\w.-]*(?i:namespace)[\w.-]*)$`)
	// A bare flag with one dash is left out, because "-pswordfish" is a value.
	switchFlag = regexp.MustCompile(`^(--[a-zA-Z][\w.-]*|--?[a-zA-Z][\w.-]*=(?i:true|false))$`)
	// secretFlag matches a name that says that its value is a credential, and plainSwitch a word that cannot pass for one.
	secretFlag  = regexp.MustCompile(`(?i)(token|pass(word|wd|phrase)?|pwd|secret|key|credentials?|auth)$`)
	plainSwitch = regexp.MustCompile(`^--[a-z]+(-[a-z]+)+$|=`)
	programPath = regexp.MustCompile(`^[\w./][\w./-]*$`)
	// startedProgram matches a first argument that the image's entry point starts, as in Argo CD.
	startedProgram = regexp.MustCompile(`/bin/|-(controller|operator|manager)$`)
)

// Redacted returns the container with only what an analysis reads of its command line: the
// program, switches and the flags that valuedFlag names. Any other argument may be a password, as
// may any literal environment value.
func (c Container) Redacted() Container {
	redacted := Container{Name: c.Name, Image: c.Image, Foreign: c.Foreign, ConfigMapNames: c.ConfigMapNames, Partial: c.Partial}
	for name, value := range c.Namespaces {
		if value != Reference(name) {
			redacted.Partial = true
			continue
		}
		if redacted.Namespaces == nil {
			redacted.Namespaces = map[string]string{}
		}
		redacted.Namespaces[name] = value
	}
	words := slices.Concat(c.Command, c.Args)
	switch {
	case len(words) == 0 || !programPath.MatchString(words[0]):
	case len(c.Command) > 0:
		redacted.Command, words = []string{words[0]}, words[1:]
	case startedProgram.MatchString(words[0]):
		redacted.Args, words = []string{words[0]}, words[1:]
	}
	for i := 0; i < len(words); i++ {
		word := words[i]
		name, _, hasValue := strings.Cut(strings.TrimLeft(word, "-"), "=")
		valueFollows := !hasValue && i+1 < len(words) && !strings.HasPrefix(words[i+1], "-")
		valued := strings.HasPrefix(word, "-") && !secretFlag.MatchString(name) && (valuedFlag.MatchString(name) || name == "n" && c.hasShortNamespaceFlag())
		// A password may start with dashes too.
		mayBeSecret := i > 0 && switchFlag.MatchString(words[i-1]) && secretFlag.MatchString(words[i-1]) && !plainSwitch.MatchString(word)
		switch {
		case valued && valueFollows:
			redacted.Args = append(redacted.Args, word, words[i+1])
			i++
		case valued, switchFlag.MatchString(word) && !mayBeSecret:
			redacted.Args = append(redacted.Args, word)
		}
	}
	return redacted
}

// RedactContainers replaces every container with its Redacted form. Workloads that shared a template still do.
func (o *Objects) RedactContainers() {
	redacted := map[*PodTemplate]*PodTemplate{}
	for _, w := range o.Workloads {
		whole := w.Pod.PodTemplate
		if redacted[whole] == nil {
			template := *whole
			template.Containers = slices.Clone(whole.Containers)
			for i, container := range whole.Containers {
				template.Containers[i] = container.Redacted()
			}
			redacted[whole] = &template
		}
		w.Pod.PodTemplate = redacted[whole]
	}
}

// hasShortNamespaceFlag reports whether -n is known to be a namespace. For other programs it may be anything.
func (c Container) hasShortNamespaceFlag() bool {
	return slices.ContainsFunc(append([]string{c.Name, c.Image}, c.Command...), func(word string) bool { return strings.Contains(word, "velero") })
}
