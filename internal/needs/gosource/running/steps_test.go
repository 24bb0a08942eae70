package running

import (
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/jsonpath"
)

// stepTimeout leaves time for the garbage collector to notice the CRDs.
const stepTimeout = 90 * time.Second

// The steps of a scenario act as the administrator, and name an object by its path on the server.

func (in *installation) api() rest.Interface { return in.server.Client.Discovery().RESTClient() }

func (in *installation) eventually(condition func() error) {
	in.t.Helper()
	deadline := time.Now().Add(stepTimeout)
	var unmet error
	in.server.Eventually(in.t, func() error {
		in.refreshMountedSecrets()
		if unmet = condition(); time.Now().After(deadline) {
			return nil
		}
		return unmet
	})
	check(in.t, unmet)
}

func (in *installation) apply(manifests string) {
	in.t.Helper()
	in.server.Apply(in.t, manifests)
}

func (in *installation) applyFile(name string) {
	in.t.Helper()
	manifests, err := os.ReadFile(name)
	check(in.t, err)
	in.apply(string(manifests))
}

// create retries, because a webhook may not be ready.
func (in *installation) create(collection, manifest string) {
	in.t.Helper()
	in.eventually(func() error {
		return in.api().Post().AbsPath(collection).SetHeader("Content-Type", "application/yaml").Body([]byte(manifest)).Do(in.t.Context()).Error()
	})
}

func (in *installation) patch(object, mergePatch string) {
	in.t.Helper()
	check(in.t, in.api().Patch(types.MergePatchType).AbsPath(object).Body([]byte(mergePatch)).Do(in.t.Context()).Error())
}

// remove deletes an object, and waits for its finalizers.
func (in *installation) remove(object string) {
	in.t.Helper()
	check(in.t, in.api().Delete().AbsPath(object).Param("propagationPolicy", "Background").Do(in.t.Context()).Error())
	in.expectGone(object)
}

// expect waits until the text of a JSONPath template is not empty and contains want, and returns the text.
func (in *installation) expect(object, template, want string) string {
	in.t.Helper()
	query := jsonpath.New(object).AllowMissingKeys(true)
	check(in.t, query.Parse(template))
	var text strings.Builder
	in.eventually(func() error {
		body, err := in.api().Get().RequestURI(object).DoRaw(in.t.Context())
		if err != nil {
			return fmt.Errorf("%s: %w", object, err)
		}
		var content any
		check(in.t, json.Unmarshal(body, &content))
		text.Reset()
		check(in.t, query.Execute(&text, content))
		if text.Len() == 0 || !strings.Contains(text.String(), want) {
			return fmt.Errorf("%s: %s is %q, want %q", object, template, &text, want)
		}
		return nil
	})
	return text.String()
}

// expectPresent returns the object's UID.
func (in *installation) expectPresent(object string) string {
	in.t.Helper()
	return in.expect(object, "{.metadata.uid}", "")
}

func (in *installation) expectCondition(object, condition string) {
	in.t.Helper()
	in.expect(object, `{.status.conditions[?(@.type=="`+condition+`")].status}`, "True")
}

func (in *installation) expectEvent(namespace, reason string) {
	in.t.Helper()
	in.expect("/api/v1/namespaces/"+namespace+"/events", "{.items[*].reason}", reason)
}

func (in *installation) expectGone(object string) {
	in.t.Helper()
	in.eventually(func() error {
		if err := in.api().Get().AbsPath(object).Do(in.t.Context()).Error(); !apierrors.IsNotFound(err) {
			return fmt.Errorf("%s is not gone (error: %w)", object, err)
		}
		return nil
	})
}

// expectRestored deletes an object, and waits for the operator to create it again.
func (in *installation) expectRestored(object string) {
	in.t.Helper()
	in.expectPresent(object)
	check(in.t, in.api().Delete().AbsPath(object).Do(in.t.Context()).Error())
	in.expectPresent(object)
}

// call sends a request to the operator itself until it succeeds with an answer that contains want.
func (in *installation) call(method, url, token, body, want string) {
	in.t.Helper()
	// The operator signs its own certificates.
	client := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true}}
	in.eventually(func() error {
		request, err := http.NewRequestWithContext(in.t.Context(), method, in.ports.Replace(url), strings.NewReader(body))
		check(in.t, err)
		if token != "" {
			request.Header.Set("Authorization", "Bearer "+token)
		}
		response, err := client.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		answer, err := io.ReadAll(response.Body)
		if err == nil && (response.StatusCode >= http.StatusMultipleChoices || !strings.Contains(string(answer), want)) {
			return fmt.Errorf("%s %s: %s: %.500s, want %q", method, url, response.Status, answer, want)
		}
		return err
	})
}
