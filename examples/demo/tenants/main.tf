# 500 resources: five for each of 50 tenants, in two regions.
# The demo adds providers.tf, which names the API's address.

variable "office_network" {
  default = "203.0.113.0/24"
}

locals {
  tenants = [
    for words in setproduct(
      ["alder", "bluebird", "copperfield", "driftwood", "evergreen", "foxglove", "granite", "harbour", "ironbark", "juniper"],
      ["analytics", "clinics", "insurance", "logistics", "outfitters"],
    ) : join("-", words)
  ]
}

module "eu_west_1" {
  source         = "./modules/region"
  region         = "eu-west-1"
  tenants        = local.tenants
  office_network = var.office_network
}

module "us_east_2" {
  source         = "./modules/region"
  region         = "us-east-2"
  tenants        = local.tenants
  office_network = "198.51.100.0/24"
}
