// Package snapfile is the stored form of a snapshot: a v1 List of ordinary Kubernetes objects, cut
// down to what the analyses read, after one header item that holds what no object can.
package snapfile

import (
	"encoding/json"

	"leastwise/internal/diag"
	"leastwise/internal/snapshot"
)

// The header item's type.
const (
	Group = "leastwise"
	Kind  = "Snapshot"
)

// FormatVersion is the newest version that ReadHeader reads. Write uses it only for a snapshot with a cloud's grants,
// which a reader of firstFormat would pass over.
const (
	FormatVersion = 2
	firstFormat   = 1
)

type header struct {
	APIVersion    string `json:"apiVersion"`
	Kind          string `json:"kind"`
	Metadata      fields `json:"metadata"`
	FormatVersion int    `json:"formatVersion"`
	// KubeVersion is whose defaults and behaviour apply, which a flag may have chosen.
	KubeVersion  string                 `json:"kubeVersion"`
	Cluster      *cluster               `json:"cluster,omitempty"`
	Cloud        *snapshot.Cloud        `json:"cloud,omitempty"`
	Gaps         []diag.Gap             `json:"gaps"`
	APIResources []snapshot.APIResource `json:"apiResources,omitempty"`
}

type cluster struct {
	Version string `json:"version"`
	Name    string `json:"name,omitempty"`
	ID      string `json:"id,omitempty"`
}

// ReadHeader adds a header item's cluster, gaps and API resources to objects. If it sets their Cluster,
// the other items of the file are Live.
func ReadHeader(item []byte, at diag.Position, objects *snapshot.Objects) error {
	var version struct {
		FormatVersion int `json:"formatVersion"`
	}
	// The version is read alone, because a newer format may give the other fields other shapes.
	if json.Unmarshal(item, &version) != nil || version.FormatVersion < 1 {
		return diag.Errorf(at, "the snapshot's header has no valid formatVersion").WithRemedy("take the snapshot again with `leastwise snapshot`")
	}
	if version.FormatVersion > FormatVersion {
		return diag.Errorf(at, "the snapshot has format version %d, but this Leastwise reads only versions up to %d", version.FormatVersion, FormatVersion).
			WithRemedy("upgrade Leastwise, or take the snapshot again with this one")
	}
	var h header
	err := json.Unmarshal(item, &h)
	if err == nil && h.KubeVersion != "" {
		objects.KubeVersion, err = snapshot.ParseVersion(h.KubeVersion)
	}
	if err == nil && h.Cloud != nil {
		err = h.Cloud.Check()
		objects.AddCloud(h.Cloud)
	}
	if err != nil {
		return diag.Errorf(at, "the snapshot's header is damaged: %w", err).WithRemedy("take the snapshot again with `leastwise snapshot`")
	}
	if h.Cluster != nil {
		objects.Cluster = (*snapshot.Cluster)(h.Cluster)
	}
	objects.Gaps = append(objects.Gaps, h.Gaps...)
	objects.APIResources = append(objects.APIResources, h.APIResources...)
	return nil
}
