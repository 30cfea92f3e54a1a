package publish

import (
	"context"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes/scheme"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/resolve"
	"github.com/cairn-operator/cairn/internal/wire"
	"github.com/cairn-operator/cairn/internal/wire/fetch"
	"github.com/cairn-operator/cairn/reconciler/internal/store"
)

// The resources that a target can be. Each is the kind in a target's ID.
const (
	ConfigMaps      = "configmaps"
	Secrets         = "secrets"
	Services        = "services"
	ServiceAccounts = "serviceaccounts"
)

// The keys of a Service's Content.
const (
	KeyHost = "host"
	KeyPort = "port"
)

// kind is what differs between ConfigMaps, Secrets and Services.
type kind struct {
	name, field string
	empty       func() runtime.Object
	data        func(client.Object) map[string]string
	setData     func(client.Object, map[string]string)
}

var kinds = map[string]kind{
	ConfigMaps: kindOf("ConfigMap", "configMap",
		func(c *corev1.ConfigMap) map[string]string { return c.Data },
		func(c *corev1.ConfigMap, data map[string]string) { c.Data = data }),
	Secrets:  kindOf("Secret", "secret", secretData, setSecretData),
	Services: kindOf("Service", "service", serviceData, setServiceData),
}

func kindOf[T any, P interface {
	*T
	client.Object
}](name, field string, data func(P) map[string]string, setData func(P, map[string]string)) kind {
	return kind{
		name: name, field: field,
		empty:   func() runtime.Object { return P(new(T)) },
		data:    func(object client.Object) map[string]string { return data(object.(P)) },
		setData: func(object client.Object, values map[string]string) { setData(object.(P), values) },
	}
}

func secretData(secret *corev1.Secret) map[string]string {
	data := make(map[string]string, len(secret.Data))
	for key, value := range secret.Data {
		data[key] = string(value)
	}
	return data
}

func setSecretData(secret *corev1.Secret, data map[string]string) {
	secret.Data = make(map[string][]byte, len(data))
	for key, value := range data {
		secret.Data[key] = []byte(value)
	}
}

func serviceData(service *corev1.Service) map[string]string {
	// Kubernetes keeps externalName, and ignores it, when the type is changed.
	if service.Spec.Type != corev1.ServiceTypeExternalName {
		return nil
	}
	data := map[string]string{KeyHost: service.Spec.ExternalName, KeyPort: ""}
	for _, port := range service.Spec.Ports {
		data[KeyPort] += strconv.Itoa(int(port.Port))
	}
	return data
}

func setServiceData(service *corev1.Service, data map[string]string) {
	service.Spec = corev1.ServiceSpec{Type: corev1.ServiceTypeExternalName, ExternalName: data[KeyHost]}
	if port, err := strconv.ParseInt(data[KeyPort], 10, 32); err == nil {
		service.Spec.Ports = []corev1.ServicePort{{Name: "tcp", Port: int32(port)}}
	}
}

// source watches only what Cairn has published. A listing holds only what shrink makes of each target.
func source(core coreclient.CoreV1Interface, resource, namespace string, shrink func(client.Object) client.Object) store.Source {
	get := func() *rest.Request {
		request := core.RESTClient().Get().NamespaceIfScoped(namespace, namespace != "").Resource(resource)
		return request.Param("labelSelector", v1alpha1.LabelPublished)
	}
	return store.Source{
		Name: "published " + resource,
		List: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return fetch.List(ctx, get(), options, func(text []byte) (runtime.Object, error) {
				object := kinds[resource].empty().(client.Object)
				err := wire.Decode(text, object)
				return shrink(object), err
			})
		},
		Watch: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.Watch = true
			return get().VersionedParams(&options, scheme.ParameterCodec).Watch(ctx)
		},
	}
}

// Read returns the data of a ConfigMap or Secret, whoever wrote it. The map is nil only with an error.
func Read(ctx context.Context, core coreclient.CoreV1Interface, id resolve.ID) (map[string]string, error) {
	object, err := read(ctx, core, id)
	if err != nil {
		return nil, err
	}
	if data := kinds[id.Kind].data(object); data != nil {
		return data, nil
	}
	return map[string]string{}, nil
}

func read(ctx context.Context, core coreclient.CoreV1Interface, id resolve.ID) (client.Object, error) {
	object := kinds[id.Kind].empty().(client.Object)
	return object, core.RESTClient().Get().Namespace(id.Namespace).Resource(id.Kind).Name(id.Name).Do(ctx).Into(object)
}
