package harness

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/go-logr/logr"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/internal/testtool"
)

// Without a logger, controller-runtime's client prints a stack trace after half a minute.
func init() { ctrllog.SetLogger(logr.Discard()) }

// User is one identity in a cluster.
type User struct {
	// Kubeconfig is the path of a file that holds this identity.
	Kubeconfig string
	Config     *rest.Config
	// Client has no cache and no rate limit. It knows Kubernetes' types, CRDs, Account, Blueprint and Stack.
	Client client.WithWatch

	home string
}

// NewUser returns a user who has no rights until a role is bound to it or to one of its groups.
func (c *Cluster) NewUser(name string, groups ...string) (*User, error) {
	cert, key, err := c.authority.issue(name, groups)
	if err != nil {
		return nil, err
	}
	return c.user(&clientcmdapi.AuthInfo{ClientCertificateData: cert, ClientKeyData: key})
}

// ServiceAccount returns the identity of an existing ServiceAccount.
func (c *Cluster) ServiceAccount(ctx context.Context, namespace, name string) (*User, error) {
	const life = 30 * 24 * time.Hour
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
	token := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: ptr.To(int64(life.Seconds()))}}
	if err := c.Admin.Client.SubResource("token").Create(ctx, account, token); err != nil {
		return nil, err
	}
	return c.user(&clientcmdapi.AuthInfo{Token: token.Status.Token})
}

func (c *Cluster) user(auth *clientcmdapi.AuthInfo) (*User, error) {
	const name = "cairn"
	kubeconfig := clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: c.server, CertificateAuthorityData: c.authority.certPEM}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: auth},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	}
	path, err := c.newFile("kubeconfig-*")
	if err != nil {
		return nil, err
	}
	if err := clientcmd.WriteToFile(kubeconfig, path); err != nil {
		return nil, err
	}
	config, err := clientcmd.NewDefaultClientConfig(kubeconfig, nil).ClientConfig()
	if err != nil {
		return nil, err
	}
	config.QPS = -1

	scheme := runtime.NewScheme()
	err = errors.Join(clientgoscheme.AddToScheme(scheme), apiextensionsv1.AddToScheme(scheme), v1alpha1.AddToScheme(scheme))
	if err != nil {
		return nil, err
	}
	kube, err := client.NewWithWatch(config, client.Options{Scheme: scheme})
	if err != nil {
		return nil, err
	}
	return &User{Kubeconfig: path, Config: config, Client: kube, home: c.Dir}, nil
}

func (c *Cluster) newFile(pattern string) (string, error) {
	file, err := os.CreateTemp(c.Dir, pattern)
	if err != nil {
		return "", err
	}
	return file.Name(), file.Close()
}

// Command prepares a program to run as this user, in a clean environment.
func (u *User) Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append(baseEnv(u.home), "KUBECONFIG="+u.Kubeconfig)
	cmd.SysProcAttr = dieWithParent()
	return cmd
}

// Kubectl runs kubectl and returns its standard output.
func (u *User) Kubectl(ctx context.Context, args ...string) (string, error) {
	return u.Tool(ctx, "", "kubectl", args...)
}

// Helm runs helm and returns its standard output.
func (u *User) Helm(ctx context.Context, args ...string) (string, error) {
	return u.Tool(ctx, "", "helm", args...)
}

// Apply gives manifests to `kubectl apply`.
func (u *User) Apply(ctx context.Context, manifests string, args ...string) (string, error) {
	return u.Tool(ctx, manifests, "kubectl", append([]string{"apply", "--filename=-"}, args...)...)
}

// Tool runs a program from .tools/bin with the given standard input.
func (u *User) Tool(ctx context.Context, stdin, name string, args ...string) (string, error) {
	program, err := testtool.Find(name)
	if err != nil {
		return "", err
	}
	cmd := u.Command(ctx, program, args...)
	cmd.Stdin = strings.NewReader(stdin)
	return Output(cmd)
}

// Can asks the API server whether this user may do something.
func (u *User) Can(ctx context.Context, action authorizationv1.ResourceAttributes) (bool, error) {
	review := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &action}}
	err := u.Client.Create(ctx, review)
	return review.Status.Allowed, err
}
