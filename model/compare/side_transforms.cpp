#include "model/compare/side_transforms.h"

#include "model/base/parallel.h"

#include <algorithm>

namespace capview {
namespace {

class Side {
public:
    Side(const FunctionTable& names, std::span<const FunctionId> commonIds) : names_(names), commonIds_(commonIds) {
        for (FunctionId own = 0; own < commonIds.size(); ++own) {
            if (const FunctionId common = commonIds[own]; common != kNoFunction) {
                ownIds_.resize(std::max<std::size_t>(ownIds_.size(), common + 1), kProgramFunction);
                ownIds_[common] = own;
            }
        }
    }

    FunctionId commonIdOf(const FunctionName& name) const {
        const FunctionId own = name.in(names_);
        return own == kNoFunction ? kNoFunction : commonIds_[own];
    }

    /// If this side lacks the function, the name of the program, which no call has.
    FunctionName nameOf(FunctionId common) const {
        return FunctionName::of(names_, common < ownIds_.size() ? ownIds_[common] : kProgramFunction);
    }

    std::vector<char> ownFlags(const std::vector<char>& common) const {
        return flagged(commonIds_.size(),
                       [&](FunctionId own) { return commonIds_[own] != kNoFunction && common[commonIds_[own]]; });
    }

private:
    const FunctionTable& names_;
    std::span<const FunctionId> commonIds_;
    std::vector<FunctionId> ownIds_;
};

} // namespace

std::array<std::vector<Transform>, 2> forEachSide(std::span<const Transform> transforms, const FunctionTable& before,
                                                  const FunctionTable& after, const FunctionTable& shared,
                                                  const CommonIds& ids) {
    const Side old(before, ids.before), now(after, ids.after);
    std::array<std::vector<Transform>, 2> sides;
    for (const Transform& given : transforms) {
        Transform &earlier = sides[0].emplace_back(given), &later = sides[1].emplace_back(given);
        for (std::size_t step = 0; step < given.functions.size(); ++step) {
            FunctionId common = now.commonIdOf(given.functions[step]);
            if (common == kNoFunction)
                common = old.commonIdOf(given.functions[step]);
            if (common != kNoFunction) {
                earlier.functions[step] = old.nameOf(common);
                later.functions[step] = now.nameOf(common);
            }
        }
        if (given.kind == Transform::Kind::FoldModule) {
            const std::vector<char> isMember = flagged(shared.size(), [&](FunctionId common) {
                return ids.laterName(shared.module(common)) == ids.laterName(given.text);
            });
            earlier.members = old.ownFlags(isMember);
            later.members = now.ownFlags(isMember);
        }
    }
    return sides;
}

} // namespace capview
