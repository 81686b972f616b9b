#pragma once

#include "model/formats/cap/cap_cells.h"
#include "model/formats/cap/cap_row.h"
#include "model/profile/profile.h"

namespace capview::cap {

/// The modules, files, functions, sites and labels that a dump's numbers stand for. Number 0 of each is none.
class Tables {
public:
    explicit Tables(Profile& profile) : profile_(&profile) {}

    /// Null for a block that is no table.
    BlockReader readerOf(std::string_view block);

    FunctionId functionOf(const Row& row) {
        return modules_.size() == 1 && functions_.size() == 1
                   ? profile_->functions.intern(row.key, row.module, row.name)
                   : listedFunctionOf(row);
    }
    /// These take a number from the cells. A function that is not known is `???`.
    FunctionId takeFunction(Cells& cells);
    SiteId takeSite(Cells& cells) const { return sites_[cells.below(sites_.size())]; }
    LabelSetId takeLabels(Cells& cells) const { return labels_[cells.below(labels_.size())]; }

private:
    struct Module {
        std::string name, key;
    };

    void readModule(Cells& cells);
    void readFile(Cells& cells);
    void readFunction(Cells& cells);
    void readDetail(Cells& cells);
    void readSite(Cells& cells);
    void readLabels(Cells& cells);
    FunctionId listedFunctionOf(const Row& row);

    Profile* profile_;
    std::vector<Module> modules_{{std::string(kUnknownName), ""}};
    std::map<std::string, std::size_t, std::less<>> moduleOfName_;
    std::vector<std::string> files_{""};
    std::vector<FunctionId> functions_{kNoFunction};
    IdMap<FunctionTable::Key, FunctionId, FunctionTable::Key::Hash> functionOfRoutine_;
    std::vector<SiteId> sites_{kNoSite};
    std::vector<LabelSetId> labels_{kNoLabels};
};

} // namespace capview::cap
