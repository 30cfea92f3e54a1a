package guardmap

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	corefake "k8s.io/client-go/kubernetes/typed/core/v1/fake"
	clienttesting "k8s.io/client-go/testing"
	"k8s.io/client-go/tools/record"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/guards"
	"github.com/cairn-operator/cairn/internal/wire"
	"github.com/cairn-operator/cairn/reconciler/internal/report"
)

func TestWhatAPassWrites(t *testing.T) {
	scheme := runtime.NewScheme()
	require.NoError(t, errors.Join(corev1.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)))
	account := v1alpha1.Account{ObjectMeta: metav1.ObjectMeta{Name: "default"}}
	shop := metav1.ObjectMeta{Name: "shop"}
	current := guards.Of("prod", &shop, []v1alpha1.Account{account}).Data()
	configMap := func(label string, data map[string]string, immutable bool) *corev1.ConfigMap {
		return &corev1.ConfigMap{Data: data, Immutable: ptr.To(immutable), ObjectMeta: metav1.ObjectMeta{
			Namespace: "shop", Name: guards.ConfigMapName, Labels: map[string]string{label: "true"},
		}}
	}
	for name, c := range map[string]struct {
		live                               *corev1.ConfigMap
		off, unselected, unserved, refused bool
		unreadable                         bool
		writes, warns                      string
	}{
		"missing":                     {writes: "create"},
		"current":                     {live: configMap(guards.Label, current, false)},
		"edited":                      {live: configMap(guards.Label, nil, false), writes: "update"},
		"edited and frozen":           {live: configMap(guards.Label, nil, true), writes: "delete"},
		"someone else's":              {live: configMap("other", nil, false), warns: "leaves it alone"},
		"no longer selected":          {live: configMap(guards.Label, current, false), unselected: true, writes: "delete"},
		"never selected":              {unselected: true},
		"by an unreadable Account":    {unreadable: true},
		"turned off":                  {live: configMap(guards.Label, current, false), off: true, writes: "delete"},
		"someone else's, turned off":  {live: configMap("other", nil, false), off: true},
		"in a namespace of another's": {unserved: true},
		"in a namespace that is full": {refused: true, writes: "create", warns: "quota"},
	} {
		t.Run(name, func(t *testing.T) {
			cache := fake.NewClientBuilder().WithScheme(scheme).WithObjects(&corev1.Namespace{ObjectMeta: shop})
			stored := account.DeepCopy()
			if c.unreadable {
				require.NoError(t, wire.Decode([]byte(`{"metadata":{"name":"default"},"spec":{"namespaceSelector":7}}`), stored))
			}
			if !c.unselected {
				cache.WithObjects(stored)
			}
			tracker := clienttesting.NewObjectTracker(scheme, serializer.NewCodecFactory(scheme).UniversalDecoder())
			if c.live != nil {
				require.NoError(t, tracker.Add(c.live))
			}
			core := &corefake.FakeCoreV1{Fake: &clienttesting.Fake{}}
			core.AddReactor("create", "*", func(clienttesting.Action) (bool, runtime.Object, error) {
				return c.refused, nil, apierrors.NewForbidden(corev1.Resource("configmaps"), "", errors.New("quota"))
			})
			core.AddReactor("*", "*", clienttesting.ObjectReaction(tracker))
			events := record.NewFakeRecorder(1)
			controller := &Controller{
				Cluster: "prod", Publish: !c.off, Namespaces: []string{"shop"}, Cache: cache.Build(), ConfigMaps: core,
				Reporter: report.Reporter{Events: events},
			}
			if c.unserved {
				controller.Namespaces = []string{"other"}
			}

			result, err := controller.Reconcile(t.Context(), reconcile.Request{NamespacedName: client.ObjectKey{Name: "shop"}})
			require.NoError(t, err)
			writes := ""
			for _, action := range core.Actions() {
				if action.GetVerb() != "get" {
					writes += action.GetVerb()
				}
				if sent, ok := action.(clienttesting.CreateAction); ok {
					assert.Equal(t, current, sent.GetObject().(*corev1.ConfigMap).Data)
				}
			}
			assert.Equal(t, c.writes, writes)
			assert.Equal(t, c.warns != "", result.RequeueAfter > 0)
			close(events.Events)
			assert.Contains(t, <-events.Events, c.warns)
		})
	}
}
