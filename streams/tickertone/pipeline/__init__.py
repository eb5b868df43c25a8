"""The pure part of the job: raw records to scored mentions."""
