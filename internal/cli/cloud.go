package cli

import (
	"leastwise/internal/answer"
	"leastwise/internal/load/cloud"
)

// readCloud adds the grants of --cloud to an input that is indexed. Their meaning depends on the cluster's resources.
func (f *inputFlags) readCloud(inv *invocation, in *answer.Input) (err error) {
	if len(f.cloud) == 0 {
		return nil
	}
	target := cloud.Target{Snapshot: in.Snapshot}
	if in.Live != nil {
		target.Server, target.Context = in.Live.Server, in.Live.Context
	} else if stored := in.Snapshot.Cluster; stored != nil {
		target.Context = stored.Name
	}
	if in.Cloud, err = cloud.Read(f.cloud, inv.In, target); err != nil {
		return err
	}
	inv.read.Files = withNames(inv.read.Files, f.cloud)
	inv.config.AcceptedGaps.Apply(in.Cloud.Gaps)
	in.Index()
	return nil
}
