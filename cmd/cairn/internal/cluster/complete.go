package cluster

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// completionTimeout keeps a shell responsive when the cluster is not. A completion that fails offers nothing.
const completionTimeout = 5 * time.Second

func (f *Flags) completeContexts(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	config, err := f.loader().RawConfig()
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	return slices.Sorted(maps.Keys(config.Contexts)), cobra.ShellCompDirectiveNoFileComp
}

func (f *Flags) completeNamespaces(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	return f.complete(cmd, typed, func(ctx context.Context, c *Client) (names []string) {
		all, _, _ := list[metav1.PartialObjectMetadata](ctx, c.at(namespaces, ""))
		for _, namespace := range all {
			names = append(names, namespace.Name)
		}
		return names
	})
}

// CompleteObjects completes KIND/NAME.
func (f *Flags) CompleteObjects(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return f.complete(cmd, typed, func(ctx context.Context, c *Client) (names []string) {
		if snapshot, err := c.List(ctx, c.Namespace); err == nil {
			for _, object := range snapshot.Sorted() {
				names = append(names, object.Kind+"/"+object.Name)
			}
		}
		return names
	})
}

func (f *Flags) complete(
	cmd *cobra.Command, typed string, list func(context.Context, *Client) []string,
) ([]string, cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(cmd.Root().Context(), completionTimeout)
	defer cancel()
	cmd.SetContext(ctx)
	c, err := f.Connect(cmd)
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	names := slices.DeleteFunc(list(ctx, c), func(name string) bool { return !strings.HasPrefix(name, typed) })
	return names, cobra.ShellCompDirectiveNoFileComp
}
