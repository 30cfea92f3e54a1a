// Command go-queue creates an SQS queue through Cairn, waits until it is ready, and prints its URL.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/config"

	"github.com/cairn-operator/cairn/api/v1alpha1"
)

var queueKind = schema.GroupVersionKind{Group: "sqs.cairn.dev", Version: v1alpha1.Version, Kind: "SQSQueue"}

func main() {
	namespace := flag.String("namespace", "default", "the queue's namespace")
	flag.Parse()
	outputs, err := createQueue(context.Background(), *namespace, "emails")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(outputs["queueUrl"])
}

// createQueue makes the queue unless it exists, and returns its outputs.
func createQueue(ctx context.Context, namespace, name string) (map[string]string, error) {
	// Every kind has the same Go type, so the scheme says which kind it stands for.
	scheme := runtime.NewScheme()
	scheme.AddKnownTypeWithName(queueKind, &v1alpha1.Resource{})
	metav1.AddToGroupVersion(scheme, queueKind.GroupVersion())
	cluster, err := client.New(config.GetConfigOrDie(), client.Options{Scheme: scheme})
	if err != nil {
		return nil, err
	}

	queue := &v1alpha1.Resource{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Spec:       v1alpha1.ResourceSpec{Properties: &apiextensionsv1.JSON{Raw: []byte(`{"visibilityTimeout": 60}`)}},
	}
	// Without Strict, the API server drops a misspelt property.
	if err := cluster.Create(ctx, queue, client.FieldValidation("Strict")); client.IgnoreAlreadyExists(err) != nil {
		return nil, err
	}
	err = wait.PollUntilContextTimeout(ctx, time.Second, 10*time.Minute, true, func(ctx context.Context) (bool, error) {
		if err := cluster.Get(ctx, client.ObjectKeyFromObject(queue), queue); err != nil {
			return false, err
		}
		return isReady(queue)
	})
	if err != nil {
		return nil, fmt.Errorf("waiting for SQSQueue/%s: %w", name, err)
	}
	return queue.Status.Outputs, nil
}

// isReady fails for an object that is Stalled, since that needs a person.
func isReady(object *v1alpha1.Resource) (bool, error) {
	if object.Status.ObservedGeneration != object.Generation {
		return false, nil // The conditions describe an earlier spec.
	}
	conditions := object.Status.Conditions
	if stalled := meta.FindStatusCondition(conditions, v1alpha1.ConditionStalled); stalled != nil && stalled.Status == metav1.ConditionTrue {
		return false, fmt.Errorf("%s: %s", stalled.Reason, stalled.Message)
	}
	return meta.IsStatusConditionTrue(conditions, v1alpha1.ConditionReady), nil
}
