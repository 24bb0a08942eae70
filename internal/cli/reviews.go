package cli

import (
	"context"
	"slices"

	"leastwise/internal/answer"
	"leastwise/internal/diag"
	"leastwise/internal/textfile"
)

// answerReviews is "can --reviews". Standard output holds only reviews, so gaps go to standard error.
func (c *canCommand) answerReviews(ctx context.Context, inv *invocation) error {
	if c.reviews == textfile.StdinPath && slices.Contains(c.input.files, textfile.StdinPath) {
		return diag.Usagef("--reviews and -f cannot both read standard input")
	}
	reviews, err := textfile.Open(c.reviews, inv.In)
	if err != nil {
		return err
	}
	defer reviews.Close()
	in, err := c.input.read(ctx, inv)
	if err != nil {
		return err
	}
	inv.warn(in.Snapshot.Warnings, c.output.all)
	inv.tellGaps(in.Snapshot.Gaps)
	outcome, err := answer.Reviews(ctx, in, textfile.Name(c.reviews), reviews, inv.Out)
	inv.setStatus(outcome, c.output.allowGaps)
	return err
}
