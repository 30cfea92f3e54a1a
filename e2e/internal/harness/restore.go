package harness

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Restore writes objects straight to etcd, in order, so that they keep what the API server would not take from a client:
// UIDs, generations, times and status. Owners must come before what they own, or the garbage collector removes that.
func (c *Cluster) Restore(ctx context.Context, objects ...*unstructured.Unstructured) error {
	for _, object := range objects {
		if err := c.restore(ctx, object); err != nil {
			return fmt.Errorf("restoring %s %s: %w", object.GetKind(), client.ObjectKeyFromObject(object), err)
		}
	}
	return nil
}

func (c *Cluster) restore(ctx context.Context, object *unstructured.Unstructured) error {
	key, err := c.etcdKey(object)
	if err != nil {
		return err
	}
	// The API server reads JSON also where it would write protobuf.
	value, err := object.MarshalJSON()
	if err != nil {
		return err
	}
	if err := c.etcdPut(ctx, key, value); err != nil {
		return err
	}
	// Reading it back shows that the key is right, and that the value decodes.
	return c.Admin.Client.Get(ctx, client.ObjectKeyFromObject(object), object.DeepCopy())
}

// etcdKey is right for custom resources, CRDs, and the core kinds that Cairn reads or publishes.
func (c *Cluster) etcdKey(object *unstructured.Unstructured) (string, error) {
	kind := object.GroupVersionKind()
	mapping, err := c.Admin.Client.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil {
		return "", err
	}
	prefix := path.Join(kind.Group, mapping.Resource.Resource)
	if prefix == "services" {
		prefix = "services/specs"
	}
	return path.Join("/registry", prefix, object.GetNamespace(), object.GetName()), nil
}

// etcdPut uses etcd's JSON gateway, which takes bytes in base64.
func (c *Cluster) etcdPut(ctx context.Context, key string, value []byte) error {
	body, err := json.Marshal(map[string][]byte{"key": []byte(key), "value": value})
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.etcd+"/v3/kv/put", bytes.NewReader(body))
	if err != nil {
		return err
	}
	return Send(request)
}

// Send makes an HTTP request. Any answer but 200 is an error that quotes it.
func Send(request *http.Request) error {
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	reply, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s: %s", request.URL, response.Status, reply)
	}
	return err
}
