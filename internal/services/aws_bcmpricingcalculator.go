package services

var awsBcmPricingCalculator = Service{
	Name:   "BcmPricingCalculator",
	Rights: ServiceRights{Prefixes: []string{"bcm-pricing-calculator"}},
}
