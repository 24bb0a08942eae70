package cluster

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"

	"leastwise/internal/load/limit"
	"leastwise/internal/snapshot"
)

const (
	maxRestarts    = 3
	firstBackoff   = 100 * time.Millisecond
	longestBackoff = 2 * time.Second
	// longestWait bounds the wait that a server may ask for.
	longestWait = 10 * time.Second
)

// list reads every page of a source, decoding one while it fetches the next.
func (r *reader) list(ctx context.Context, source source, namespace string) (*snapshot.Objects, error) {
	var (
		decoding errgroup.Group
		decoded  []*snapshot.Objects
		token    string
		restarts int
		pages    paging
	)
	decoding.SetLimit(2)
	for more := true; more; {
		if err := pages.ask(token); err != nil {
			return nil, errors.Join(err, decoding.Wait())
		}
		page, err := r.fetch(ctx, source, namespace, token)
		if resume, expired := resumeToken(err); expired && token != "" && (resume != "" && resume != token || restarts < maxRestarts) {
			if resume == "" || resume == token {
				decoded, resume = nil, ""
				restarts++
			}
			token = resume
			continue
		}
		if err != nil {
			return nil, errors.Join(err, decoding.Wait())
		}
		objects := &snapshot.Objects{}
		decoded = append(decoded, objects)
		decoding.Go(func() error { return page.decode(source, objects) })
		r.report(len(page.items))
		pages.objects += len(page.items)
		token, more = page.next, page.next != ""
	}
	if err := decoding.Wait(); err != nil {
		return nil, err
	}
	all := &snapshot.Objects{}
	for _, objects := range decoded {
		all.Append(objects)
	}
	return all, nil
}

// errEndless is in the chain of the error about a list that does not end.
var errEndless = errors.New("the list does not end")

// paging bounds one list.
type paging struct {
	// tokens are those that were sent since the list last started.
	tokens            map[[sha256.Size]byte]bool
	requests, objects int
}

// ask counts a request, and fails if that would go in a circle or past the limits.
func (p *paging) ask(token string) error {
	if token == "" {
		p.tokens, p.objects = map[[sha256.Size]byte]bool{}, 0
	}
	digest := sha256.Sum256([]byte(token))
	switch p.requests++; {
	case p.tokens[digest]:
		return fmt.Errorf("%w: the server repeats a continue token", errEndless)
	case p.requests > limit.ListPages, p.objects > limit.ListObjects:
		return fmt.Errorf("%w within the limit of %d pages or %d objects", errEndless, limit.ListPages, limit.ListObjects)
	}
	p.tokens[digest] = true
	return nil
}

// resumeToken recognises an expired continue token. The server usually offers another that goes on
// from the same object, at the newest revision; without one, the list must start again.
func resumeToken(err error) (token string, expired bool) {
	var status apierrors.APIStatus
	if !errors.As(err, &status) || status.Status().Code != http.StatusGone {
		return "", false
	}
	return status.Status().Continue, true
}

func (r *reader) fetch(ctx context.Context, source source, namespace, token string) (*page, error) {
	request := r.client.CoreV1().RESTClient().Get().AbsPath(source.prefix()...).
		NamespaceIfScoped(namespace, namespace != "").Resource(source.resource).
		SetHeader("Accept", r.decoder.accept(source)).Param("limit", strconv.Itoa(r.PageSize))
	if selector := source.fieldSelector(); selector != "" {
		request.Param("fieldSelector", selector)
	}
	if token != "" {
		request.Param("continue", token)
	}
	body, err := r.get(ctx, request)
	if err != nil {
		return nil, err
	}
	return r.decoder.parse(body)
}

// get sends a request when one of the parallel slots is free. It keeps the slot while it waits to
// retry, so that a server that sheds load gets less of it.
func (r *reader) get(ctx context.Context, request *rest.Request) (body []byte, err error) {
	select {
	case r.requests <- struct{}{}:
		defer func() { <-r.requests }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	request.MaxRetries(0) // client-go's own retries would all share one timeout
	err = retry(ctx, func() error {
		result := request.Do(ctx)
		body, _ = result.Raw()
		return result.Error()
	})
	return body, err
}

// retry repeats a request that may well succeed later, after the wait that the server asks for or
// else a growing one.
func retry(ctx context.Context, send func() error) error {
	for attempt, wait := 1, firstBackoff; ; attempt, wait = attempt+1, min(2*wait, longestBackoff) {
		err := send()
		if err == nil || attempt >= attemptsFor(err) {
			return err
		}
		seconds, _ := apierrors.SuggestsClientDelay(err)
		select {
		case <-time.After(min(max(wait, time.Duration(seconds)*time.Second), longestWait)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// attemptsFor returns how often a request that fails in this way is worth sending. A timeout has
// used up the user's patience already.
func attemptsFor(err error) int {
	const whenThrottled, whenFaulty = 10, 5
	var status apierrors.APIStatus
	switch {
	case apierrors.IsTooManyRequests(err):
		return whenThrottled
	case apierrors.IsTimeout(err):
		return 1
	case errors.As(err, &status) && status.Status().Code >= http.StatusInternalServerError,
		errors.Is(err, io.ErrUnexpectedEOF), utilnet.IsProbableEOF(err), utilnet.IsHTTP2ConnectionLost(err),
		strings.Contains(err.Error(), "stream error"):
		return whenFaulty
	default:
		return 1
	}
}
