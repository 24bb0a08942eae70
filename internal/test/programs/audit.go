package programs

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path"
	"sync"
)

// auditPolicy logs the answers to service accounts, and nothing else.
const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules: [{level: Metadata, userGroups: ["system:serviceaccounts"]}]
`

// event is a line of the audit log.
type event struct {
	Verb, RequestURI string
	User             struct{ Username string }
	ObjectRef        struct{ Resource, Subresource, Namespace string }
	ResponseStatus   struct {
		Code    int
		Message string
	}
}

// refused includes 422, which is how some admission checks say that a permission is missing.
func (e event) refused() bool {
	return e.ResponseStatus.Code == http.StatusForbidden || e.ResponseStatus.Code == http.StatusUnprocessableEntity
}

func (e event) is(r Request) bool {
	return e.Verb == r.Verb && path.Join(e.ObjectRef.Resource, e.ObjectRef.Subresource) == r.Resource &&
		(r.Namespace == "" || r.Namespace == e.ObjectRef.Namespace)
}

func (e event) String() string {
	return fmt.Sprintf("%s %s: %d %s", e.Verb, e.RequestURI, e.ResponseStatus.Code, e.ResponseStatus.Message)
}

// auditLog follows the server's log as it grows.
type auditLog struct {
	mutex   sync.Mutex
	file    io.Reader
	partial []byte
	byUser  map[string][]event
}

func (a *auditLog) eventsOf(user string) ([]event, error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	err := a.catchUp()
	return a.byUser[user], err
}

// forget drops a user's events so far.
func (a *auditLog) forget(user string) error {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	err := a.catchUp()
	delete(a.byUser, user)
	return err
}

func (a *auditLog) catchUp() error {
	fresh, err := io.ReadAll(a.file)
	if err != nil {
		return err
	}
	a.partial = append(a.partial, fresh...)
	for {
		line, rest, complete := bytes.Cut(a.partial, []byte("\n"))
		if !complete {
			return nil
		}
		var e event
		if err := json.Unmarshal(line, &e); err != nil {
			return fmt.Errorf("reading the audit log: %w", err)
		}
		a.byUser[e.User.Username], a.partial = append(a.byUser[e.User.Username], e), rest
	}
}
