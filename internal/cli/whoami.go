package cli

import (
	"context"

	"github.com/spf13/cobra"

	"leastwise/internal/diag"
	"leastwise/internal/live/identity"
	"leastwise/internal/report"
	"leastwise/internal/report/text"
)

type whoAmICommand struct {
	connection connectionFlags
	output     outputFlags
	offline    bool
}

func newWhoAmI(inv *invocation) *cobra.Command {
	c := &whoAmICommand{}
	cmd := &cobra.Command{
		Use:     "whoami",
		GroupID: groupCluster,
		Short:   "Say who the server takes you for, and which credentials it ignored",
		Long: `Say who the server takes you for, which credential made it so, and where that came from. Each
credential that does not count is listed with the reason and a command that makes it count. It
exits 1 when one of those was given by a flag, as when a kubeconfig's certificate beats --token.
No token or key is printed.`,
		Example: `  leastwise whoami
  leastwise whoami --token "$TOKEN"
  leastwise whoami --offline --context staging`,
		Args: argumentsBetween(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd.Context(), inv) },
	}
	cmd.Flags().BoolVar(&c.offline, "offline", false, "predict from the kubeconfig and flags alone: open no socket and run no plugin")
	c.output.register(cmd)
	c.connection.register(cmd)
	return cmd
}

func (c *whoAmICommand) run(ctx context.Context, inv *invocation) error {
	connection, err := c.connection.connect(inv)
	if err != nil {
		return err
	}
	id := connection.Predict()
	if !c.offline {
		if id, err = connection.Observe(ctx); err != nil {
			return err
		}
	}
	who := &report.WhoAmI{
		Header: report.NewHeader(nil, identityGaps(id)...), Server: connection.Server, Context: connection.Context,
		Subject: id.Subject, Username: id.Subject.Username(), Groups: id.Groups, Method: id.Method,
		Credential: describeCredential(id.Credential), ImpersonatedBy: id.ImpersonatedBy, Notes: id.Notes,
		Ignored: report.Map(id.Ignored, func(ignored identity.Ignored) report.IgnoredCredential {
			if ignored.Command != "" {
				ignored.Command = inv.program + " " + ignored.Command
			}
			return report.IgnoredCredential{Credential: describeCredential(ignored.Credential), Reason: ignored.Reason, Command: ignored.Command}
		}),
	}
	return inv.emit(&c.output, result{document: who, view: func() *text.Page { return text.WhoAmI(who) }, act: len(id.IgnoredFlags()) > 0})
}

func describeCredential(credential identity.Credential) report.Credential {
	return report.Credential{
		Kind: string(credential.Kind), Source: credential.Source, ByFlag: credential.ByFlag,
		Description: credential.String(), Subject: credential.Subject, Expires: credential.Expires,
	}
}

func identityGaps(id *identity.Identity) []diag.Gap {
	gap := diag.Gap{Kind: "predicted-identity", Remedy: "leave out --offline to ask the server"}
	switch {
	case id.Method != identity.Predicted && id.GroupsKnown:
		return nil
	case id.Method != identity.Predicted:
		gap = diag.Gap{Kind: "unknown-groups", Message: "this server does not tell a client its groups, so there may be more"}
	case id.Subject.IsZero() && id.Credential.Kind == identity.None:
		gap.Message, gap.Remedy = "no credential is valid, so the server will answer 401 Unauthorized", "sign in again or renew the credential"
	case id.Subject.IsZero():
		gap.Message = "only the server knows whom this kind of credential stands for"
	default:
		gap.Message = "this is a prediction: it assumes that the server trusts each credential that has not expired"
	}
	return []diag.Gap{gap}
}
