package cluster

import (
	"context"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

// Blueprint reads a Blueprint. It returns nil if there is none.
func (c *Client) Blueprint(ctx context.Context, name string) (*v1alpha1.Blueprint, error) {
	return get[v1alpha1.Blueprint](ctx, c.at(blueprints, ""), name)
}

// BlueprintKind returns the kind of a Blueprint's instances. It takes the Blueprint's name or else the kind itself, which
// needs no right to read Blueprints.
func (c *Client) BlueprintKind(ctx context.Context, name string) (string, error) {
	all, _, err := list[v1alpha1.Blueprint](ctx, c.at(blueprints, ""))
	if err != nil && !apierrors.IsForbidden(err) {
		return "", err
	}
	wanted := name
	for _, blueprint := range all {
		if blueprint.Name == name {
			wanted = blueprint.Spec.Kind
		}
	}
	for kind, served := range c.kinds {
		if served.Group == v1alpha1.BlueprintGroup && strings.EqualFold(kind, wanted) {
			return kind, nil
		}
	}
	if err != nil {
		return "", fmt.Errorf("no Blueprint has the kind %s, and you may not look Blueprints up by name; give the kind", name)
	}
	return "", fmt.Errorf("the cluster serves no Blueprint with the name or the kind %s", name)
}
