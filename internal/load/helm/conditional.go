package helm

import (
	"bytes"
	"regexp"

	"leastwise/internal/diag"
	"leastwise/internal/load"
)

var (
	asksAboutUpgrade = regexp.MustCompile(`\.Release\.Is(Upgrade|Install)|\b(if|and|or) .*\b(eq|ne|gt|ge|lt|le) .*\.Release\.Revision`)
	// A group without a dot is Kubernetes' own, and the version decides whether it is there.
	asksAboutCluster = regexp.MustCompile(`APIVersions\.Has +([^" ]|"[^"/]*\.)|\blookup +["$.(]`)
	topLevelType     = regexp.MustCompile(`(?m)^(apiVersion|kind): *["']?([A-Za-z0-9./-]*)`)
)

// conditionals reads the templates' text, since no rendering without a cluster takes every branch.
func (r *release) conditionals() []load.Conditional {
	var found []load.Conditional
	r.eachTemplate(func(file string, text []byte) {
		mentions := func(word string) bool { return bytes.Contains(text, []byte(word)) }
		onUpgrade := (mentions(".Release.Is") || mentions(".Release.Revision")) && asksAboutUpgrade.Match(text)
		inCluster := (mentions("APIVersions") || mentions("lookup")) && asksAboutCluster.Match(text)
		if !onUpgrade && !inCluster {
			return
		}
		apiVersion := ""
		for _, match := range topLevelType.FindAllSubmatchIndex(text, -1) {
			key, value := string(text[match[2]:match[3]]), string(text[match[4]:match[5]])
			if key == "apiVersion" {
				apiVersion = value
			} else if value != "" {
				at := diag.Position{File: file, Line: 1 + bytes.Count(text[:match[0]], []byte("\n"))}
				found, apiVersion = append(found, load.Conditional{APIVersion: apiVersion, Kind: value, OnUpgrade: onUpgrade, Position: at}), ""
			}
		}
	})
	return found
}
