statuses: ["Waiting", "Shelved"]
