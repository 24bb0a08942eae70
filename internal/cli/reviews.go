package cli

import (
	"context"
	"slices"
	"sync/atomic"

	"leastwise/internal/access/replay"
	"leastwise/internal/rbac"
	"leastwise/internal/textfile"
)

// answerReviews is "can --reviews". Standard output holds only reviews, so gaps go to standard error.
func (c *canCommand) answerReviews(ctx context.Context, inv *invocation) error {
	if c.reviews == textfile.StdinPath && slices.Contains(c.input.files, textfile.StdinPath) {
		return usageErrorf("--reviews and -f cannot both read standard input")
	}
	reviews, err := textfile.Open(c.reviews, inv.In)
	if err != nil {
		return err
	}
	defer reviews.Close()
	w, err := c.input.read(ctx, inv)
	if err != nil {
		return err
	}
	inv.warn(w.snapshot.Warnings, c.output.all)
	inv.tellGaps(w.snapshot.Gaps)
	var doubtful atomic.Bool
	err = replay.Answer(ctx, w.authorizer, textfile.Name(c.reviews), reviews, inv.Out, func(user rbac.User, request rbac.Request) {
		if hidesGrants(w.snapshot.Gaps, request.Namespace, false, user.InGroup(rbac.GroupNodes)) {
			doubtful.Store(true)
		}
	})
	if doubtful.Load() && !c.output.allowGaps {
		inv.status = exitIncomplete
	}
	return err
}
