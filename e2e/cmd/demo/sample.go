package main

import (
	"context"
	_ "embed"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/e2e/internal/harness"
)

//go:embed sample.yaml
var sample string

func showSample(ctx context.Context, user *harness.User) error {
	step("Applying e2e/cmd/demo/sample.yaml")
	out, err := user.Apply(ctx, sample)
	fmt.Print(out)
	if err != nil {
		return err
	}
	step("Waiting for the objects to turn Ready")
	if err := followSample(ctx, user); err != nil {
		return err
	}
	for _, command := range []string{"get sqsqueues,s3buckets,snstopics", "get configmap orders-sqsqueue -o yaml"} {
		step("kubectl " + command)
		out, err := user.Kubectl(ctx, strings.Fields(command)...)
		fmt.Print(out)
		if err != nil {
			return err
		}
	}
	return nil
}

// followSample prints each change of state until every object is Ready, or one needs a person.
func followSample(ctx context.Context, user *harness.User) error {
	objects, err := harness.Decode(sample)
	if err != nil {
		return err
	}
	printed := map[string]string{}
	return harness.Poll(ctx, func(ctx context.Context) (bool, error) {
		ready := true
		for _, object := range objects {
			resource, err := user.Resource(ctx, "default", object.GetKind(), object.GetName())
			if err != nil {
				return false, err
			}
			name := object.GetKind() + "/" + object.GetName()
			reason := harness.Reason(resource)
			if reason != printed[name] {
				printed[name] = reason
				fmt.Printf("%-22s %s\n", name, reason)
			}
			if meta.IsStatusConditionTrue(resource.Status.Conditions, v1alpha1.ConditionStalled) {
				return false, fmt.Errorf("%s: %s", name, harness.Message(resource))
			}
			ready = ready && meta.IsStatusConditionTrue(resource.Status.Conditions, v1alpha1.ConditionReady)
		}
		return ready, nil
	})
}
