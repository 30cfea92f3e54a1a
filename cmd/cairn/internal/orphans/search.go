package orphans

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/cairn-operator/cairn/api/v1alpha1"
	"github.com/cairn-operator/cairn/cfn"
	"github.com/cairn-operator/cairn/templates"
)

// search gathers a cluster's stacks from AWS.
type search struct {
	pool    *cfn.Pool
	cluster string
	stacks  []*stack
	// searched holds the stacks of each place, since several Accounts may reach one.
	searched map[templates.Place][]*stack
	// failures are about places that could not be searched.
	failures []error
}

// inAccounts searches each Account's regions through its role.
func (s *search) inAccounts(ctx context.Context, accounts []*v1alpha1.Account) {
	for _, account := range accounts {
		credentials := cfn.Credentials{RoleARN: account.Spec.AssumeRoleARN, ExternalID: account.Spec.ExternalID}
		for _, region := range regionsOf(account) {
			if err := s.in(ctx, credentials, region, []*v1alpha1.Account{account}, true); err != nil {
				s.failures = append(s.failures, fmt.Errorf("cannot search the Account %s in %s: %w", account.Name, region, err))
			}
		}
	}
}

// inRegions searches with the user's own credentials.
func (s *search) inRegions(ctx context.Context, regions []string, accounts []*v1alpha1.Account) {
	for _, region := range regions {
		if err := s.in(ctx, cfn.Credentials{}, region, accounts, false); err != nil {
			s.failures = append(s.failures, fmt.Errorf("cannot search %s: %w", region, err))
		}
	}
}

func regionsOf(account *v1alpha1.Account) []string {
	return slices.Compact(slices.Sorted(slices.Values(append([]string{account.Spec.Region}, account.Spec.AllowedRegions...))))
}

func (s *search) in(ctx context.Context, credentials cfn.Credentials, region string, accounts []*v1alpha1.Account, mustReach bool) error {
	session, err := s.pool.Connect(ctx, credentials, region)
	if err != nil {
		return err
	}
	reaching := slices.DeleteFunc(slices.Clone(accounts), func(a *v1alpha1.Account) bool {
		return cmp.Or(a.Status.AccountID, session.AccountID()) != session.AccountID() || !slices.Contains(regionsOf(a), region)
	})
	if mustReach && len(reaching) == 0 {
		return fmt.Errorf("your credentials are for the AWS account %s, and its stacks are in %s",
			session.AccountID(), accounts[0].Status.AccountID)
	}
	found, err := s.list(ctx, session)
	for _, each := range found {
		each.accounts = append(each.accounts, reaching...)
	}
	return err
}

func (s *search) list(ctx context.Context, session *cfn.Session) ([]*stack, error) {
	place := templates.Place{AccountID: session.AccountID(), Region: session.Region(), Partition: session.Partition()}
	if found, searched := s.searched[place]; searched {
		return found, nil
	}
	listed, err := session.List(ctx)
	if err != nil {
		return nil, err
	}
	var found []*stack
	for _, each := range listed {
		if belongsTo(each, s.cluster) {
			found = append(found, &stack{Stack: each, place: place, template: func() (string, error) { return session.Template(ctx, each.ID) }})
		}
	}
	s.searched[place] = found
	s.stacks = append(s.stacks, found...)
	return found, nil
}
