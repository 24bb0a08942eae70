package snapshot

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
)

// Version is the minor version of Kubernetes 1.x.
type Version int

// The range of versions whose defaults are recorded.
var (
	OldestVersion = slices.Min(recordedVersions())
	NewestVersion = slices.Max(recordedVersions())
)

var versionPattern = regexp.MustCompile(`^v?1\.(\d{1,3})([.+-].*)?$`)

// ParseVersion reads "1.37", "v1.37.2" and servers' spellings such as "v1.31.4-eks-2d5f260".
func ParseVersion(text string) (Version, error) {
	match := versionPattern.FindStringSubmatch(text)
	if match == nil || match[1] == "0" {
		return 0, fmt.Errorf("%q is not a Kubernetes version such as %s", text, NewestVersion)
	}
	minor, err := strconv.Atoi(match[1])
	return Version(minor), err
}

func (v Version) String() string { return "1." + strconv.Itoa(int(v)) }

// recorded returns the nearest version that has a recording.
func (v Version) recorded() Version { return min(max(v, OldestVersion), NewestVersion) }

// LimitsNodeReads reports whether a kubelet reads only its own Node and pods.
func (v Version) LimitsNodeReads() bool { return v >= 32 }

// NodesGetServiceAccounts reports whether a kubelet may get its pods' service accounts.
func (v Version) NodesGetServiceAccounts() bool { return v >= 34 }

// LimitsNodeTokenAudience reports whether a kubelet gets tokens only for audiences that the pod uses.
func (v Version) LimitsNodeTokenAudience() bool { return v >= 33 }

// HasResourceClaims reports whether dynamic resource allocation is on by default.
func (v Version) HasResourceClaims() bool { return v >= 34 }

// WebSocketNeedsCreate reports whether exec, attach and portforward take create over WebSocket
// too. Before that, get is enough.
func (v Version) WebSocketNeedsCreate() bool { return v >= 35 }

// HasConstrainedImpersonation reports whether the impersonate:MODE verbs are on by default.
func (v Version) HasConstrainedImpersonation() bool { return v >= 36 }

// NodesWriteNewEvents reports whether a kubelet may write events in the group events.k8s.io too.
func (v Version) NodesWriteNewEvents() bool { return v >= 35 }

// HasPodCertificates reports whether PodCertificateRequests and ClusterTrustBundles are on by default.
func (v Version) HasPodCertificates() bool { return v >= 37 }

// HasWatchList reports whether an informer starts with a watch in place of a list, where its client asks for that.
func (v Version) HasWatchList() bool { return v == 32 || v >= 34 }
