package replay

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/fields"

	"leastwise/internal/rbac"
)

type spec struct {
	User   string   `json:"user"`
	Groups []string `json:"groups"`
	// Group is what v1beta1, which authorization webhooks may still get, calls Groups.
	Group    []string `json:"group"`
	Resource *struct {
		Verb          string        `json:"verb"`
		Group         string        `json:"group"`
		Resource      string        `json:"resource"`
		Subresource   string        `json:"subresource"`
		Namespace     string        `json:"namespace"`
		Name          string        `json:"name"`
		FieldSelector fieldSelector `json:"fieldSelector"`
	} `json:"resourceAttributes"`
	NonResource *struct {
		Verb string `json:"verb"`
		Path string `json:"path"`
	} `json:"nonResourceAttributes"`
}

type fieldSelector struct {
	Raw          string `json:"rawSelector"`
	Requirements []struct {
		Key      string   `json:"key"`
		Operator string   `json:"operator"`
		Values   []string `json:"values"`
	} `json:"requirements"`
}

// question reads the review as the server does, adding no groups.
func (r *review) question() (user rbac.User, request rbac.Request, err error) {
	if r.Kind != "" && r.Kind != "SubjectAccessReview" && r.Kind != "LocalSubjectAccessReview" {
		return user, request, fmt.Errorf("is a %s, not a SubjectAccessReview", r.Kind)
	}
	s := r.Spec
	if s == nil {
		return user, request, errors.New("has no spec")
	}
	user = rbac.User{Name: s.User, Groups: s.Groups}
	if r.APIVersion == "authorization.k8s.io/v1beta1" {
		user.Groups = append(user.Groups, s.Group...)
	}
	switch target := s.Resource; {
	case user.Name == "" && len(user.Groups) == 0:
		err = errors.New("names neither a user nor a group")
	case (target == nil) == (s.NonResource == nil):
		err = errors.New("needs exactly one of resourceAttributes and nonResourceAttributes")
	case target == nil && s.NonResource.Path == "":
		err = errors.New("has no path")
	case target == nil:
		request = rbac.Request{Verb: s.NonResource.Verb, URL: s.NonResource.Path}
	default:
		request = rbac.Request{
			Verb: target.Verb, Group: target.Group, Resource: target.Resource, Namespace: target.Namespace, Name: target.Name,
			OnNode: target.FieldSelector.node(),
		}
		if target.Subresource != "" {
			request.Resource += "/" + target.Subresource
		}
	}
	return user, request, err
}

// node returns the node that the selector confines a request to. The server ignores a selector
// that it cannot parse.
func (s fieldSelector) node() string {
	const field = "spec.nodeName"
	for _, requirement := range s.Requirements {
		if requirement.Key == field && requirement.Operator == "In" && len(requirement.Values) == 1 {
			return requirement.Values[0]
		}
	}
	if s.Raw == "" {
		return ""
	}
	parsed, err := fields.ParseSelector(s.Raw)
	if err != nil {
		return ""
	}
	node, _ := parsed.RequiresExactMatch(field)
	return node
}
