package contain_test

import (
	"context"
	"runtime"
	"strings"
	"testing"
	"time"

	"leastwise/internal/load"
	"leastwise/internal/load/contain"
	"leastwise/internal/load/limit"
)

func TestARenderingThatGoesWrongEndsWithAnError(t *testing.T) {
	for want, c := range map[string]struct {
		timeout time.Duration
		render  func(cancel func(), released <-chan struct{})
	}{
		"chart: exceeds the rendering time limit of 1ms": {time.Millisecond, func(_ func(), released <-chan struct{}) { <-released }},
		"chart: rendering failed: invalid ***":           {0, func(func(), <-chan struct{}) { panic("invalid hunter2") }},
		"context canceled":                               {0, func(cancel func(), released <-chan struct{}) { cancel(); <-released }},
		"chart: exceeds the rendering memory limit": {0, func(_ func(), released <-chan struct{}) {
			held := make([]byte, limit.RenderBytes+10*limit.MiB)
			<-released
			runtime.KeepAlive(held)
		}},
	} {
		ctx, cancel := context.WithCancel(t.Context())
		released, ended := make(chan struct{}), make(chan struct{})
		_, err := contain.Run(ctx, "chart", load.Options{RenderTimeout: c.timeout}, func(context.Context, *contain.Memory) (*load.Rendering, error) {
			defer close(ended)
			c.render(cancel, released)
			return &load.Rendering{}, nil
		})
		close(released)
		<-ended
		cancel()
		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
